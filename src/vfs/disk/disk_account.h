#pragma once

// What a workspace adds to its disk mounts: the blocks of its files, and a block for each name.
// Removing a file gives its room back, once nothing of the workspace has it open.

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/io/file_info.h"

namespace shunt {

// Thread-safe.
class DiskAccount {
 public:
  static constexpr std::uint64_t kBlockSize = 4096;

  explicit DiskAccount(std::uint64_t limit = UINT64_MAX) : limit_(limit) {}

  // False, with nothing taken, if that would pass the limit.
  bool TryTake(std::uint64_t bytes);
  void Give(std::uint64_t bytes);
  std::uint64_t room() {
    const std::lock_guard lock(mutex_);
    return limit_ - std::min(added_, limit_);
  }
  // A name has been removed. `before` is the status that its file had.
  void NoteRemoved(const FileInfo& before);

 private:
  friend class HeldFile;

  struct Use {
    std::size_t holders = 0;
    std::uint64_t bytes = 0;      // As far as the account knows.
    std::uint64_t estimated = 0;  // The part of them that has not been checked.
    bool is_written = false;
    bool is_removed = false;
  };
  using Uses = std::map<std::pair<std::uint64_t, std::uint64_t>, Use>;  // By device and inode.

  void Correct(Use& use, const FileInfo& now);
  void Subtract(std::uint64_t bytes) { added_ -= std::min(added_, bytes); }

  const std::uint64_t limit_;
  std::mutex mutex_;
  std::uint64_t added_ = 0;
  Uses open_;
};

// A regular file that is open. `fd` is any descriptor of it. Thread-safe.
class HeldFile {
 public:
  HeldFile(std::shared_ptr<DiskAccount> account, const FileInfo& info);
  HeldFile(const HeldFile& other);
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  // Before a write at `offset`, or at the end. Ends the line if there is no room for it.
  void MakeRoom(int fd, std::optional<std::uint64_t> offset, std::size_t size) const;
  // Counts what the file holds now. False if it has grown, and the account is over its limit.
  bool Recount(int fd) const;
  bool is_over_limit() const;

 private:
  const std::shared_ptr<DiskAccount> account_;
  DiskAccount::Uses::iterator use_;
};

}  // namespace shunt
