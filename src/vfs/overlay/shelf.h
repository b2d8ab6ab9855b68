#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "vfs/ram/ram.h"

namespace shunt {

// Byte strings by name, within a size: the oldest make room. They are files of a RAM tree, so that
// snapshots and state files hold them as they do a mount. Thread-safe.
class Shelf {
 public:
  // `tree` is empty, or comes from Tree().
  Shelf(std::size_t most_bytes, const RamTree& tree);

  RamTree Tree() const;
  std::optional<std::string> Get(std::string_view name) const;
  void Put(std::string_view name, std::string_view bytes);

 private:
  void DropOlderHalf();

  const std::size_t most_bytes_;
  const std::shared_ptr<StorageAccount> storage_;
  const std::shared_ptr<RamBackend> files_;
  mutable std::mutex mutex_;
};

// A path as one name: with NUL for each slash.
std::string AsOneName(std::string_view path);

}  // namespace shunt
