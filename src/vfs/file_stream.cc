#include "vfs/file_stream.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/tasks/budget.h"
#include "vfs/lendable.h"

namespace shunt {
namespace {

// Whoever reads up to a delimiter wants a line, and lines are short.
constexpr std::size_t kLineGuess = 1 << 10;
// Between two checks of the budget.
constexpr std::size_t kLargestWrite = 1 << 20;

class CopiedFile final : public FileStream {
 public:
  CopiedFile(const FileInfo& info, Chunk bytes, MemoryCharge charge)
      : FileStream(kOpenRead), info_(info), charge_(std::move(charge)), bytes_(std::move(bytes)) {}

  FileInfo Describe() override { return info_; }
  bool is_local_file() const override { return true; }
  bool is_in_memory() const override { return true; }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t /*wanted*/) override {
    if (offset >= bytes_.bytes.size()) return Chunk();
    return Chunk{bytes_.bytes.substr(offset), bytes_.owner};
  }

  const FileInfo info_;
  const MemoryCharge charge_;
  const Chunk bytes_;
};

}  // namespace

StreamPtr OpenCopy(const FileInfo& info, Chunk bytes, MemoryCharge charge) {
  return std::make_shared<CopiedFile>(info, std::move(bytes), std::move(charge));
}

class FileStream::Reopened final : public FileStream {
 public:
  Reopened(std::shared_ptr<FileStream> file, OpenMode mode)
      : FileStream(mode), file_(std::move(file)) {}

  FileInfo Describe() override { return file_->Info(); }
  const std::shared_ptr<FileStream>& file() const { return file_; }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) override {
    const std::lock_guard lock(file_->mutex_);
    return file_->ReadCurrent(offset, wanted);
  }
  Expected<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                  std::string_view bytes) override {
    const std::lock_guard lock(file_->mutex_);
    return file_->WriteAt(offset, bytes);
  }
  Expected<void> SetSize(std::uint64_t size) override { return file_->Resize(size); }
  Expected<void> SetTimes(const Attributes& times) override { return file_->Touch(times); }

  const std::shared_ptr<FileStream> file_;
};

Expected<StreamPtr> FileStream::OpenAgain(const std::shared_ptr<FileStream>& file, OpenMode mode) {
  if (const auto* again = dynamic_cast<Reopened*>(file.get()))
    return OpenAgain(again->file(), mode);
  if ((mode.read && !file->mode_.read) || (mode.write && !file->mode_.write)) return nullptr;
  if (mode.truncate) SHUNT_TRY(file->Resize(0));
  return std::make_shared<Reopened>(file, mode);
}

void FileStream::ContinueIn(std::shared_ptr<FileStream> copy) {
  const std::lock_guard lock(mutex_);
  if (has_copy_) return;
  copy_ = std::move(copy);
  has_copy_ = true;
}

FileInfo FileStream::Info() { return has_copy_ ? copy_->Info() : Describe(); }

Expected<Chunk> FileStream::ReadCurrent(std::uint64_t offset, std::size_t wanted) {
  if (copy_ == nullptr) return ReadAt(offset, wanted);
  const std::lock_guard lock(copy_->mutex_);
  return copy_->ReadCurrent(offset, wanted);
}

Chunk FileStream::Read(std::size_t most, int delimiter) {
  if (!mode_.read) ThrowReadError({.code = EBADF});
  CheckBudget();
  const std::lock_guard lock(mutex_);
  if (!held_.empty()) {
    Chunk taken = held_.back().TakeFront(most, delimiter);
    if (held_.back().bytes.empty()) held_.pop_back();
    return taken;
  }
  MoveShared(0);
  Expected<Chunk> chunk =
      ReadCurrent(position_, delimiter == kNoDelimiter ? most : std::min(most, kLineGuess));
  if (!chunk) ThrowReadError(std::move(chunk.error()));
  Chunk taken = chunk->TakeFront(most, delimiter);
  position_ += taken.bytes.size();
  MoveShared(std::ssize(taken.bytes));
  last_read_ = taken.bytes;
  return taken;
}

std::optional<std::uint64_t> FileStream::Skip(std::size_t size, std::uint64_t end) {
  const std::lock_guard lock(mutex_);
  if (!mode_.read || has_copy_ || shared_ || !held_.empty() || position_ + size > end)
    return std::nullopt;
  MoveTo(position_ + size);
  return position_ - size;
}

void FileStream::Unread(Chunk rest) {
  const std::size_t size = rest.bytes.size();
  if (size == 0) return;
  const std::lock_guard lock(mutex_);
  if (held_.empty() && size <= last_read_.size() &&
      rest.bytes.data() == last_read_.data() + (last_read_.size() - size)) {
    position_ -= size;
    MoveShared(-std::ssize(rest.bytes));
    last_read_.remove_suffix(size);
  } else {
    held_.push_back(std::move(rest));
  }
}

void FileStream::Write(std::string_view bytes) {
  if (!mode_.write) ThrowWriteError({.code = EBADF});
  while (!bytes.empty()) {
    CheckBudget();
    const std::string_view part = bytes.substr(0, kLargestWrite);
    const std::lock_guard lock(mutex_);
    if (shared_ && !mode_.append) {
      // The room is claimed first, so that the process does not write there too.
      MoveShared(std::ssize(part));
      position_ -= part.size();
    }
    Expected<std::uint64_t> end =
        WriteAt(mode_.append ? std::nullopt : std::optional(position_), part);
    if (!end) ThrowWriteError(std::move(end.error()));
    MoveTo(*end);
    bytes.remove_prefix(part.size());
  }
}

Expected<std::uint64_t> FileStream::Seek(std::int64_t offset, Whence whence) {
  std::uint64_t base = whence == Whence::kEnd ? Info().size : 0;
  const std::lock_guard lock(mutex_);
  MoveShared(0);
  if (whence == Whence::kCurrent) base = CurrentPosition();
  std::int64_t position = 0;
  if (__builtin_add_overflow(base, offset, &position) || position < 0) return Fail(EINVAL);
  MoveTo(position);
  if (shared_) lseek(shared_.get(), position, SEEK_SET);
  return position_;
}

std::uint64_t FileStream::CurrentPosition() const {
  std::uint64_t position = position_;
  for (const Chunk& chunk : held_)
    position -= std::min<std::uint64_t>(position, chunk.bytes.size());
  return position;
}

void FileStream::MoveShared(std::int64_t distance) {
  if (!shared_) return;
  if (const off_t position = lseek(shared_.get(), distance, SEEK_CUR); position >= 0)
    position_ = position;
}

int FileStream::access_flags() const {
  return (!mode_.write ? O_RDONLY : mode_.read ? O_RDWR : O_WRONLY) | (mode_.append ? O_APPEND : 0);
}

Expected<int> FileStream::Share() {
  auto* const lendable = dynamic_cast<Lendable*>(this);
  if (lendable == nullptr || has_copy_) return Fail(EOPNOTSUPP);
  const std::lock_guard lock(mutex_);
  if (sharers_ == 0) {
    shared_ = SHUNT_TRY(lendable->Lend(access_flags()));
    MoveTo(CurrentPosition());
    lseek(shared_.get(), static_cast<off_t>(position_), SEEK_SET);
  }
  ++sharers_;
  return shared_.get();
}

void FileStream::EndSharing() {
  const std::lock_guard lock(mutex_);
  if (--sharers_ > 0) return;
  MoveShared(0);
  last_read_ = {};
  shared_ = {};
  dynamic_cast<Lendable&>(*this).EndLoan();
}

Expected<void> FileStream::Resize(std::uint64_t size) {
  if (!mode_.write) return Fail(EINVAL);
  if (size > kLargestFile) return Fail(EFBIG);
  const std::lock_guard lock(mutex_);
  return SetSize(size);
}

Expected<void> FileStream::Touch(const Attributes& times) {
  if (!mode_.write || times.mode) return Fail(EPERM);
  const std::lock_guard lock(mutex_);
  return SetTimes(times);
}

void FileStream::MoveTo(std::uint64_t position) {
  position_ = position;
  last_read_ = {};
  held_.clear();
}

Expected<std::uint64_t> FileStream::WriteAt(std::optional<std::uint64_t> /*offset*/,
                                            std::string_view /*bytes*/) {
  return Fail(EROFS);
}

Expected<void> FileStream::SetSize(std::uint64_t /*size*/) { return Fail(EROFS); }

Expected<void> FileStream::SetTimes(const Attributes& /*times*/) { return Fail(EROFS); }

}  // namespace shunt
