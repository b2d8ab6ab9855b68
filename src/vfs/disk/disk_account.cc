#include "vfs/disk/disk_account.h"

#include <sys/stat.h>

#include "base/tasks/budget.h"
#include "vfs/disk/disk_file.h"

namespace shunt {

bool DiskAccount::TryTake(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  if (added_ + bytes > limit_) return false;
  added_ += bytes;
  return true;
}

void DiskAccount::Give(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Subtract(bytes);
}

void DiskAccount::Correct(Use& use, const FileInfo& now) {
  const std::uint64_t bytes = now.blocks * S_BLKSIZE;
  if (use.is_written) {
    added_ += bytes;
    Subtract(use.bytes);
  }
  use.bytes = bytes;
  use.estimated = 0;
}

void DiskAccount::NoteRemoved(const FileInfo& before) {
  const std::lock_guard lock(mutex_);
  Subtract(kBlockSize);
  if (!before.is_regular() || before.links > 1) return;
  const auto use = open_.find({before.device, before.inode});
  if (use == open_.end()) return Subtract(before.blocks * S_BLKSIZE);
  Correct(use->second, before);
  use->second.is_removed = true;
}

HeldFile::HeldFile(std::shared_ptr<DiskAccount> account, const FileInfo& info)
    : account_(std::move(account)) {
  const std::lock_guard lock(account_->mutex_);
  use_ = account_->open_.try_emplace({info.device, info.inode}).first;
  ++use_->second.holders;
  account_->Correct(use_->second, info);
}

HeldFile::HeldFile(const HeldFile& other) : account_(other.account_), use_(other.use_) {
  const std::lock_guard lock(account_->mutex_);
  ++use_->second.holders;
}

HeldFile::~HeldFile() {
  const std::lock_guard lock(account_->mutex_);
  if (--use_->second.holders > 0) return;
  if (use_->second.is_removed) account_->Subtract(use_->second.bytes);
  account_->open_.erase(use_);
}

// Asking the kernel after each write would cost as much as a small write does.
void HeldFile::MakeRoom(int fd, std::optional<std::uint64_t> offset, std::size_t size) const {
  constexpr std::uint64_t kMostEstimated = 1 << 20;
  const std::uint64_t most = size + DiskAccount::kBlockSize;
  const auto take = [&] {
    const std::lock_guard lock(account_->mutex_);
    DiskAccount::Use& use = use_->second;
    if (use.estimated > kMostEstimated || account_->added_ + most > account_->limit_) return false;
    account_->added_ += most;
    use.bytes += most;
    use.estimated += most;
    return use.is_written = true;
  };
  if (take() || (Recount(fd), take())) return;
  // Writing over what a file without holes has takes no room.
  const FileInfo info = StatAt(fd).value_or(FileInfo());
  if (!offset || *offset + size > info.size || info.blocks * S_BLKSIZE < info.size)
    ExceedLimit(Limit::kDisk);
}

bool HeldFile::Recount(int fd) const {
  const Expected<FileInfo> info = StatAt(fd);
  if (!info) return true;
  const std::lock_guard lock(account_->mutex_);
  DiskAccount::Use& use = use_->second;
  const std::uint64_t before = use.bytes;
  use.is_written = true;
  account_->Correct(use, *info);
  return use.bytes <= before || account_->added_ <= account_->limit_;
}

bool HeldFile::is_over_limit() const {
  const std::lock_guard lock(account_->mutex_);
  return account_->added_ > account_->limit_;
}

}  // namespace shunt
