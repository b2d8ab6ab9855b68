#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/fuse/nodes.h"
#include "vfs/file_system.h"

namespace shunt::runtime::fuse {

struct OpenFile {
  Expected<std::string> Read(std::uint64_t offset, std::size_t size) const;
  // Without an offset, at the end.
  Expected<void> Write(std::optional<std::uint64_t> offset, std::string_view bytes);
  Expected<void> Resize(std::uint64_t size);
  Expected<void> Commit();

  NodeId node = 0;
  StreamPtr stream;
  bool changed = false;  // Since the last commit.
};

// An open directory. Its entries are read once, so that offsets into them stay valid.
class Listing {
 public:
  void Reset(std::vector<DirEntry> entries);
  // As many entries from `offset` on as fit in `size` bytes, in the kernel's format.
  std::string Encode(std::uint64_t offset, std::size_t size) const;

  bool was_read = false;

 private:
  std::vector<DirEntry> entries_;
  MemoryCharge memory_;
};

// The S_IFMT bits.
std::uint32_t TypeBits(FileType type);

}  // namespace shunt::runtime::fuse
