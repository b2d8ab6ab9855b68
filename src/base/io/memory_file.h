#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/file_info.h"
#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/charge.h"

namespace shunt {

// Opens anew, with `flags`, whatever one of our descriptors refers to.
Expected<UniqueFd> Reopen(int fd, int flags);

// A nameless file in the kernel's memory, which real processes can read, write, map and lock. Its
// size counts against no limit here: whoever makes one charges it.
class MemoryFile {
 public:
  struct Status {
    std::uint64_t size = 0;
    std::uint64_t stored = 0;         // Without its holes.
    std::optional<FileTime> written;  // If it was written since ForgetWrites().
  };

  static Expected<MemoryFile> Create();

  int fd() const { return fd_.get(); }
  Status status() const;
  void ForgetWrites() const;
  // Whether a descriptor from Reopen(), or a mapping of one, still exists in any process.
  bool IsOpenElsewhere() const;

  // Fewer than `size` bytes only at the end.
  Expected<std::string> Read(std::uint64_t offset, std::size_t size) const;
  // These two return the offset after the last byte.
  Expected<std::uint64_t> Write(std::uint64_t offset, std::string_view bytes) const;
  Expected<std::uint64_t> Append(std::string_view bytes) const;
  Expected<void> Resize(std::uint64_t size) const;
  // Calls `visit(start, end)` for each stretch that is no hole.
  void ForEachStretch(const std::function<void(std::uint64_t, std::uint64_t)>& visit) const;

 private:
  explicit MemoryFile(UniqueFd fd) : fd_(std::move(fd)) {}

  UniqueFd fd_;
  Charge descriptor_{Resource::kDescriptors, 1};
};

}  // namespace shunt
