// The open files of a RAM mount, and lending them to real programs.
#include <fcntl.h>

#include <algorithm>

#include "base/scope_exit.h"
#include "base/tasks/cleanup.h"
#include "vfs/file_stream.h"
#include "vfs/lendable.h"
#include "vfs/ram/ram_backend.h"

namespace shunt::ram {

class Ram::OpenFile final : public FileStream, public Lendable {
 public:
  // The caller holds the lock, in either way.
  OpenFile(std::shared_ptr<Ram> ram, InodeNumber number, OpenMode mode)
      : FileStream(mode), ram_(std::move(ram)), number_(number), writes_(mode.write) {
    const std::lock_guard lock(ram_->open_mutex_);
    OpenCount& count = ram_->open_[number_];
    ++count.streams;
    count.writers += writes_ ? 1 : 0;
  }
  ~OpenFile() override {
    if (is_lent_) RunCleanup([this] { EndLoan(); });
    ram_->Close(number_, writes_);
  }

  FileInfo Describe() override {
    const std::shared_lock lock(ram_->mutex_);
    return ram_->Describe(number_, ram_->At(number_));
  }

  Expected<UniqueFd> Lend(int flags) override {
    const std::lock_guard lock(ram_->mutex_);
    LentData* lent = ram_->FindLent(number_);
    if (lent == nullptr) {
      LentData made = SHUNT_TRY(LentData::From(ram_->At(number_)));
      lent = &ram_->lent_.emplace(number_, std::move(made)).first->second;
    }
    if (!std::exchange(is_lent_, true)) ++lent->loans;
    if ((flags & O_ACCMODE) != O_RDONLY) {
      lent->is_writable = true;
      ram_->EditInode(number_);
    }
    return Reopen(lent->file().fd(), flags);
  }

  bool is_local_file() const override { return true; }
  bool is_in_memory() const override { return true; }
  bool backs_loan() const override { return true; }

  bool IsStillLent() override {
    const std::lock_guard lock(ram_->mutex_);
    return is_lent_ && ram_->FindLent(number_)->file().IsOpenElsewhere();
  }

  void ChargeLoan() override {
    const std::lock_guard lock(ram_->mutex_);
    if (is_lent_) ram_->FindLent(number_)->Charge(ram_->At(number_), ram_->storage_);
  }

  void EndLoan() override {
    if (!std::exchange(is_lent_, false)) return;
    const std::lock_guard lock(ram_->mutex_);
    LentData& lent = *ram_->FindLent(number_);
    if (--lent.loans > 0) return;
    const ScopeExit forget([this] { ram_->lent_.erase(number_); });
    lent.Refund(ram_->storage_);
    if (!lent.is_writable || ram_->EndsWithItsStream(number_)) return;
    if (ram_->unfinished_ != nullptr) ram_->unfinished_->NoteInodeIfNew(number_);
    lent.CopyTo(ram_->inodes_.Edit(number_), ram_->storage_);
  }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) override {
    const std::shared_lock lock(ram_->mutex_);
    if (const LentData* lent = ram_->FindLent(number_)) {
      constexpr std::size_t kMostAtOnce = 64 << 10;
      return Chunk::Own(SHUNT_TRY(lent->file().Read(offset, std::min(wanted, kMostAtOnce))));
    }
    return ram_->At(number_).data.Read(offset);
  }

  Expected<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                  std::string_view bytes) override {
    const std::lock_guard lock(ram_->mutex_);
    if (LentData* lent = ram_->FindLent(number_)) return WriteLent(*lent, offset, bytes);
    Inode& inode = ram_->EditInode(number_);
    const std::uint64_t start = offset.value_or(inode.data.size());
    if (bytes.size() > kLargestFile - start) return Fail(EFBIG);
    inode.Touch(FileTime::Now());
    inode.data.Write(start, bytes, ram_->storage_);
    return start + bytes.size();
  }

  Expected<std::uint64_t> WriteLent(LentData& lent, std::optional<std::uint64_t> offset,
                                    std::string_view bytes) {
    lent.is_writable = true;
    const std::uint64_t end =
        SHUNT_TRY(offset ? lent.file().Write(*offset, bytes) : lent.file().Append(bytes));
    ram_->EditTimes(number_).Touch(FileTime::Now());
    lent.Charge(ram_->At(number_), ram_->storage_);
    return end;
  }

  Expected<void> SetSize(std::uint64_t size) override {
    const std::lock_guard lock(ram_->mutex_);
    return ram_->Resize(number_, size);
  }

  Expected<void> SetTimes(const Attributes& times) override {
    const std::lock_guard lock(ram_->mutex_);
    ram_->EditTimes(number_).SetTimes(times);
    return {};
  }

  const std::shared_ptr<Ram> ram_;
  const InodeNumber number_;
  const bool writes_;
  bool is_lent_ = false;
};

bool Ram::IsOpenForWriting(std::string_view path) {
  const std::shared_lock lock(mutex_);
  const Expected<Entry> entry = Find(path);
  const std::lock_guard open_lock(open_mutex_);
  return entry && open_.contains(entry->number) && open_[entry->number].writers > 0;
}

Expected<StreamPtr> Ram::OpenEntry(Entry entry, OpenMode mode) {
  if (entry.type != FileType::kRegular) {
    return Fail(entry.type == FileType::kSymlink ? ELOOP : EISDIR);
  }
  return std::make_shared<OpenFile>(shared_from_this(), entry.number, mode);
}

bool Ram::EndsWithItsStream(InodeNumber number) {
  const std::lock_guard lock(open_mutex_);
  return open_[number].unlinked && open_[number].streams == 1;
}

void Ram::Close(InodeNumber number, bool was_writing) {
  {
    const std::lock_guard lock(open_mutex_);
    const auto open = open_.find(number);
    open->second.writers -= was_writing ? 1 : 0;
    if (--open->second.streams > 0) return;
    const bool unlinked = open->second.unlinked;
    open_.erase(open);
    if (!unlinked) return;
  }
  const std::lock_guard lock(mutex_);
  std::erase(orphans_, number);
  Destroy(number);
}

}  // namespace shunt::ram
