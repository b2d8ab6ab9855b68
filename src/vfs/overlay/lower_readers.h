#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "vfs/file_stream.h"

namespace shunt {

// The streams that are open on an overlay's lower files. When such a file is copied for a change,
// they must go on in the copy, or `tail -f` would never see what is appended. Thread-safe.
class LowerReaders {
 public:
  void Add(std::string_view path, const StreamPtr& stream);
  // Those on `path` that are still open. It forgets them.
  std::vector<std::shared_ptr<FileStream>> Take(std::string_view path);

 private:
  static constexpr std::size_t kLeastBetweenSweeps = 16;

  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<FileStream>, std::less<>> streams_;
  std::size_t next_sweep_ = kLeastBetweenSweeps;
};

}  // namespace shunt
