#include "vfs/file_stream.h"

#include <algorithm>

#include "base/budget.h"

namespace shunt {
namespace {

// Whoever reads up to a delimiter wants a line, and lines are short.
constexpr std::size_t kLineGuess = 1 << 10;
// Between two checks of the budget.
constexpr std::size_t kLargestWrite = 1 << 20;

}  // namespace

Chunk FileStream::Read(std::size_t most, int delimiter) {
  if (!mode_.read) ThrowReadError({EBADF});
  CheckBudget();
  const std::lock_guard lock(mutex_);
  if (!held_.empty()) {
    Chunk taken = held_.back().TakeFront(most, delimiter);
    if (held_.back().bytes.empty()) held_.pop_back();
    return taken;
  }
  Result<Chunk> chunk =
      ReadAt(position_, delimiter == kNoDelimiter ? most : std::min(most, kLineGuess));
  if (!chunk) ThrowReadError(std::move(chunk.error()));
  Chunk taken = chunk->TakeFront(most, delimiter);
  position_ += taken.bytes.size();
  last_read_ = taken.bytes;
  return taken;
}

void FileStream::Unread(Chunk rest) {
  const std::size_t size = rest.bytes.size();
  if (size == 0) return;
  const std::lock_guard lock(mutex_);
  if (held_.empty() && size <= last_read_.size() &&
      rest.bytes.data() == last_read_.data() + (last_read_.size() - size)) {
    position_ -= size;
    last_read_.remove_suffix(size);
  } else {
    held_.push_back(std::move(rest));
  }
}

void FileStream::Write(std::string_view bytes) {
  if (!mode_.write) ThrowWriteError({EBADF});
  while (!bytes.empty()) {
    CheckBudget();
    const std::string_view part = bytes.substr(0, kLargestWrite);
    const std::lock_guard lock(mutex_);
    Result<std::uint64_t> end =
        WriteAt(mode_.append ? std::nullopt : std::optional(position_), part);
    if (!end) ThrowWriteError(std::move(end.error()));
    MoveTo(*end);
    bytes.remove_prefix(part.size());
  }
}

Result<std::uint64_t> FileStream::Seek(std::int64_t offset, Whence whence) {
  std::uint64_t base = whence == Whence::kEnd ? Info().size : 0;
  const std::lock_guard lock(mutex_);
  if (whence == Whence::kCurrent) {
    base = position_;
    for (const Chunk& chunk : held_) base -= std::min<std::uint64_t>(base, chunk.bytes.size());
  }
  std::int64_t position = 0;
  if (__builtin_add_overflow(base, offset, &position) || position < 0) return Fail(EINVAL);
  MoveTo(position);
  return position_;
}

Result<void> FileStream::Resize(std::uint64_t size) {
  if (!mode_.write) return Fail(EINVAL);
  if (size > kLargestFile) return Fail(EFBIG);
  const std::lock_guard lock(mutex_);
  return SetSize(size);
}

Result<void> FileStream::Touch(const Attributes& times) {
  if (!mode_.write || times.mode) return Fail(EPERM);
  const std::lock_guard lock(mutex_);
  return SetTimes(times);
}

void FileStream::MoveTo(std::uint64_t position) {
  position_ = position;
  last_read_ = {};
  held_.clear();
}

Result<std::uint64_t> FileStream::WriteAt(std::optional<std::uint64_t> /*offset*/,
                                          std::string_view /*bytes*/) {
  return Fail(EROFS);
}

Result<void> FileStream::SetSize(std::uint64_t /*size*/) { return Fail(EROFS); }

Result<void> FileStream::SetTimes(const Attributes& /*times*/) { return Fail(EROFS); }

}  // namespace shunt
