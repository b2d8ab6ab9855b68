#pragma once

#include <cstddef>

#include "base/io/memory_file.h"
#include "vfs/ram/ram_tree.h"

namespace shunt {

// The bytes of a RAM file while real processes have it open. They then live in a MemoryFile, and
// the inode's own are out of date. The mount's lock guards it.
class LentData {
 public:
  static Expected<LentData> From(const Inode& inode);

  const MemoryFile& file() const { return file_; }

  // Corrects what was taken from the inode.
  void Describe(FileInfo& info) const;
  // Moves the time of the processes' last write into the inode. Call it before changing its times.
  void SettleTimes(Inode& inode);
  // Takes from `storage` what the file has grown by.
  void Charge(const Inode& inode, StorageShare& storage);
  void Refund(StorageShare& storage) { storage.Give(std::exchange(charged_, 0)); }
  std::size_t charged() const { return charged_; }
  // Pages that have not changed stay shared with snapshots. At the limit, what fits is kept.
  void CopyTo(Inode& inode, StorageShare& storage) const;

  std::size_t loans = 0;
  bool is_writable = false;

 private:
  explicit LentData(MemoryFile file) : file_(std::move(file)) {}

  std::optional<FileTime> WrittenAt(const MemoryFile::Status& status) const;
  void CopyStretch(std::uint64_t start, std::uint64_t end, FileData& data,
                   StorageShare& storage) const;

  MemoryFile file_;
  FileTime settled_ = FileTime::Now();
  std::size_t charged_ = 0;
};

}  // namespace shunt
