#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

namespace shunt {

// The latest renames of directories, by which a shell keeps track of the one that it is in.
// Thread-safe.
class DirectoryMoves {
 public:
  // For one who has yet to look, and so has missed nothing.
  static constexpr std::uint64_t kNotSeen = UINT64_MAX;

  void Add(std::string from, std::string to);
  // Applies the moves after the first `seen` to `directory`, which is free of links, and counts
  // them. Returns whether any affected it.
  bool Follow(std::uint64_t& seen, std::string& directory);

 private:
  std::mutex mutex_;
  std::atomic<std::uint64_t> count_{0};
  std::list<std::pair<std::string, std::string>> latest_;
  std::size_t bytes_ = 0;
};

// Follows a rename of `from`, if `path` lies there.
bool MovePath(std::string& path, std::string_view from, std::string_view to);

}  // namespace shunt
