#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_info.h"
#include "base/result.h"
#include "base/unique_fd.h"

namespace shunt {

// Opens anew, with `flags`, whatever one of our descriptors refers to.
Result<UniqueFd> Reopen(int fd, int flags);

// A nameless file in the kernel's memory, which real processes can read, write, map and lock. Its
// size counts against no limit here: whoever makes one charges it.
class MemoryFile {
 public:
  struct Status {
    std::uint64_t size = 0;
    std::uint64_t stored = 0;         // Without its holes.
    std::optional<FileTime> written;  // If it was written since ForgetWrites().
  };

  static Result<MemoryFile> Create();

  int fd() const { return fd_.get(); }
  Status status() const;
  void ForgetWrites() const;
  // Whether a descriptor from Reopen(), or a mapping of one, still exists in any process.
  bool IsOpenElsewhere() const;

  // Fewer than `size` bytes only at the end.
  Result<std::string> Read(std::uint64_t offset, std::size_t size) const;
  // These two return the offset after the last byte.
  Result<std::uint64_t> Write(std::uint64_t offset, std::string_view bytes) const;
  Result<std::uint64_t> Append(std::string_view bytes) const;
  Result<void> Resize(std::uint64_t size) const;
  // Calls `visit(start, end)` for each stretch that is no hole.
  void ForEachStretch(const std::function<void(std::uint64_t, std::uint64_t)>& visit) const;

 private:
  explicit MemoryFile(UniqueFd fd) : fd_(std::move(fd)) {}

  UniqueFd fd_;
};

}  // namespace shunt
