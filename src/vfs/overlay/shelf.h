#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/huge_pages.h"
#include "vfs/ram/ram.h"

namespace shunt {

// Byte strings by name, within a size: the oldest make room. They are files of a RAM tree, so that
// snapshots and state files hold them as they do a mount. Thread-safe.
class Shelf {
 public:
  // `tree` is empty, or comes from Tree().
  Shelf(std::size_t most_bytes, const RamTree& tree);

  RamTree Tree();
  std::optional<std::string> Get(std::string_view name) const;
  void Put(std::string_view name, std::string_view bytes);

 private:
  // Entries that are no files yet, since making one takes longer than reading a small file does.
  class Block {
   public:
    using Entry = std::pair<std::string_view, std::string_view>;  // A name and its bytes.

    explicit Block(std::size_t capacity) : capacity_(capacity) {}
    ~Block() { HugeAllocator<char>().deallocate(start_, capacity_); }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    std::size_t capacity() const { return capacity_; }
    std::size_t room() const { return capacity_ - used_; }
    const std::vector<Entry>& entries() const { return entries_; }
    bool Holds(std::string_view text) const {
      return std::less_equal()(start_, text.data()) && std::less()(text.data(), start_ + used_);
    }
    Entry Add(std::string_view name, std::string_view bytes);

   private:
    const std::size_t capacity_;
    char* const start_ = HugeAllocator<char>().allocate(capacity_);
    std::size_t used_ = 0;
    std::vector<Entry> entries_;
  };

  void MakeRoom();
  void DropOldestBlock();

  const std::size_t most_bytes_;
  const std::shared_ptr<StorageAccount> storage_;
  const std::shared_ptr<RamBackend> files_;
  mutable std::mutex mutex_;
  bool has_files_;
  std::list<Block> blocks_;  // The oldest first.
  std::size_t bytes_in_blocks_ = 0;
  std::unordered_map<std::string_view, std::string_view> latest_in_blocks_;
};

// A path as one name: with NUL for each slash.
std::string AsOneName(std::string_view path);

}  // namespace shunt
