#pragma once

// The inodes and names of a RAM mount. Its backend's lock guards a tree that can still change.

#include <cstddef>
#include <cstdint>
#include <string>

#include "vfs/file_system.h"
#include "vfs/ram/copy_on_write.h"
#include "vfs/ram/file_data.h"

namespace shunt {

using InodeNumber = std::uint64_t;

struct RamEntry {
  bool operator==(const RamEntry&) const = default;

  InodeNumber number;
  FileType type;
};

struct Inode {
  bool is_directory() const { return type == FileType::kDirectory; }
  bool is_searchable() const { return is_directory() && (mode & 0100) != 0; }
  void Touch(FileTime now) { modified = changed = now; }
  void SetTimes(const Attributes& times) {
    accessed = times.accessed.value_or(accessed);
    modified = times.modified.value_or(modified);
    changed = FileTime::Now();
  }

  FileType type;
  std::uint32_t mode;
  std::uint32_t links;
  FileTime accessed;
  FileTime modified;
  FileTime changed;
  FileData data;  // For a symbolic link, its target.
  CowMap<std::string, RamEntry> entries;
};

// All that a RAM mount holds at one moment. A copy takes constant time.
struct RamTree {
  static constexpr InodeNumber kRoot = 1;
  // What bookkeeping is charged to storage, so that empty files cannot fill the host's memory.
  static constexpr std::size_t kInodeCost = 192;
  static constexpr std::size_t kEntryCost = 64;
  static constexpr std::uint64_t kBlockSize = 4096;

  // In the units of st_blocks.
  static constexpr std::uint64_t BlocksFor(std::uint64_t bytes) {
    return (bytes + kBlockSize - 1) / kBlockSize * (kBlockSize / 512);
  }

  const Inode& At(InodeNumber number) const { return *inodes.Find(number); }

  CowMap<InodeNumber, Inode> inodes;  // Empty for a tree that is yet to be made.
  InodeNumber last_number = kRoot;
  std::size_t bytes = 0;  // Of storage.
};

}  // namespace shunt
