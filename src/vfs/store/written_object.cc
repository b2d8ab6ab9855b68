#include "vfs/store/written_object.h"

#include <algorithm>

#include "vfs/ram/file_data.h"

namespace shunt::store {
namespace {

constexpr std::size_t kLargestRead = 64 << 10;

}  // namespace

WrittenObject::WrittenObject(std::shared_ptr<ObjectStore> store, Target target,
                             std::unique_ptr<Source> old)
    : store_(std::move(store)),
      size_(old ? old->size() : 0),
      target_(std::move(target)),
      old_(std::move(old)),
      old_end_(size_),
      changed_(old_ == nullptr) {}

Expected<void> WrittenObject::CheckReachable(std::uint64_t offset) const {
  if (failed_) return std::unexpected(failure_);
  if (offset < sent_) return Fail(EBUSY, "That part of the file is already being uploaded");
  return {};
}

Expected<void> WrittenObject::Record(Expected<void> outcome) {
  if (outcome) return outcome;
  failure_ = outcome.error();
  failed_ = true;
  upload_.reset();
  std::string().swap(buffer_);
  charge_.Set(0);
  return outcome;
}

void WrittenObject::MarkChanged() {
  changed_ = true;
  modified_ = FileTime::Now().seconds;
}

Expected<Chunk> WrittenObject::ReadOld(std::uint64_t offset) {
  if (offset >= old_end_) return Zeros(kLargestRead);
  if (old_ == nullptr) {
    const auto info = SHUNT_TRY(store_->Stat(target_.path, ObjectStore::Age::kCurrent));
    if (info) old_ = SHUNT_TRY(store_->Read(target_.path, *info));
  }
  if (old_ == nullptr || old_->size() < old_end_) return Fail(ESTALE);
  return SHUNT_TRY(old_->ReadAt(offset))
      .TakeFront(std::min<std::uint64_t>(old_end_ - offset, kLargestRead), Stream::kNoDelimiter);
}

Expected<Chunk> WrittenObject::Read(std::uint64_t offset, std::size_t wanted) {
  const std::lock_guard lock(mutex_);
  SHUNT_TRY(CheckReachable(offset));
  if (offset >= size_) return Chunk();
  if (offset >= buffer_end()) {
    return SHUNT_TRY(ReadOld(offset)).TakeFront(size_ - offset, Stream::kNoDelimiter);
  }
  return Chunk::Own(buffer_.substr(offset - sent_, std::min(wanted, kLargestRead)));
}

Expected<void> WrittenObject::SendFullParts() {
  if (upload_ == nullptr) upload_ = store_->Write(target_);
  while (buffer_.size() > upload_->part_size()) {
    const std::size_t size = upload_->part_size();
    if (!removed_) SHUNT_TRY(upload_->SendPart(std::string_view(buffer_).substr(0, size)));
    buffer_.erase(0, size);
    sent_ += size;
  }
  return {};
}

Expected<void> WrittenObject::FillTo(std::uint64_t end) {
  while (buffer_end() < end) {
    CheckBudget();
    const Chunk chunk = SHUNT_TRY(ReadOld(buffer_end()));
    const std::string_view bytes = chunk.bytes.substr(0, end - buffer_end());
    charge_.Set(buffer_.size() + bytes.size());
    buffer_ += bytes;
    SHUNT_TRY(SendFullParts());
  }
  return {};
}

Expected<std::uint64_t> WrittenObject::Write(std::optional<std::uint64_t> offset,
                                             std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  const std::uint64_t start = offset.value_or(size_);
  SHUNT_TRY(CheckReachable(start));
  MarkChanged();
  // The size comes first, so that it covers the buffer wherever a Stop strikes.
  size_ = std::max<std::uint64_t>(size_, start);
  SHUNT_TRY(Record(FillTo(start)));
  charge_.Set(std::max<std::uint64_t>(buffer_.size(), start - sent_ + bytes.size()));
  buffer_.replace(start - sent_, bytes.size(), bytes);
  size_ = std::max<std::uint64_t>(size_, buffer_end());
  SHUNT_TRY(Record(SendFullParts()));
  return start + bytes.size();
}

Expected<void> WrittenObject::Resize(std::uint64_t size) {
  const std::lock_guard lock(mutex_);
  if (size == 0) {
    upload_.reset();
    sent_ = 0;
  }
  SHUNT_TRY(CheckReachable(size));
  MarkChanged();
  if (size < buffer_end()) buffer_.resize(size - sent_);
  old_end_ = std::min(old_end_, size);
  size_ = size;
  return {};
}

Expected<void> WrittenObject::Store() {
  SHUNT_TRY(FillTo(size_));
  SHUNT_TRY(SendFullParts());
  SHUNT_TRY(CheckCondition(*store_, target_));
  const std::string version = SHUNT_TRY(upload_->Finish(buffer_));
  target_.replaces = version;
  target_.traits_from = target_.path;
  if (on_stored) on_stored(target_.path, version);
  upload_.reset();
  changed_ = false;
  old_.reset();
  // What was sent in parts is read back if the writing goes on.
  old_end_ = sent_ > 0 ? size_.load() : 0;
  if (std::exchange(sent_, 0) > 0) std::string().swap(buffer_);
  charge_.Set(buffer_.size());
  return {};
}

Expected<void> WrittenObject::Commit() {
  const std::lock_guard lock(mutex_);
  if (failed_) return std::unexpected(failure_);
  return changed_ && !removed_ ? Record(Store()) : Expected<void>();
}

void WrittenObject::Touch() {
  const std::lock_guard lock(mutex_);
  MarkChanged();
}

void WrittenObject::MoveTo(std::optional<Target> target) {
  const std::lock_guard lock(mutex_);
  removed_ = !target;
  if (!target) return;
  target_ = *std::move(target);
  old_.reset();
  upload_.reset();
  // Another task has sent parts to the old name since the rename began.
  if (sent_ > 0) std::ignore = Record(Fail(EBUSY, "The file was renamed during its upload"));
}

}  // namespace shunt::store
