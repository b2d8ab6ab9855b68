#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "base/tasks/budget.h"
#include "base/tasks/wait.h"
#include "vfs/store/object_store.h"

namespace shunt::store {

// The next version of a file that is open for writing. The store sees it only at Commit(). Its
// bytes are, in order: the parts that were sent, a buffer, the rest of the old version, and zeros.
// Once the store has failed, every call fails. Thread-safe.
class WrittenObject {
 public:
  // Without `old`, it starts empty.
  WrittenObject(std::shared_ptr<ObjectStore> store, Target target, std::unique_ptr<Source> old);

  // These never wait.
  ObjectInfo info() const { return {.size = size_, .modified = {modified_}}; }
  // Whether it stands for its path: it has a writer, and can still be stored.
  bool is_open() const { return writers_ > 0 && !failed_ && !removed_; }
  void AddWriter() { ++writers_; }
  void RemoveWriter() { --writers_; }

  Expected<Chunk> Read(std::uint64_t offset, std::size_t wanted);
  // At the end if there is no offset. Returns the offset after the last byte.
  Expected<std::uint64_t> Write(std::optional<std::uint64_t> offset, std::string_view bytes);
  Expected<void> Resize(std::uint64_t size);
  // Stores it if it has changed. Writing may go on afterwards.
  Expected<void> Commit();
  // Makes the next Commit() store it in any case.
  void Touch();

  // The file has been renamed, or with no target, removed.
  void MoveTo(std::optional<Target> target);

  // It is told the path and the version of each commit.
  std::function<void(const std::string&, const std::string&)> on_stored;

 private:
  std::uint64_t buffer_end() const { return sent_ + buffer_.size(); }
  Expected<void> CheckReachable(std::uint64_t offset) const;
  Expected<void> Record(Expected<void> outcome);
  void MarkChanged();
  Expected<Chunk> ReadOld(std::uint64_t offset);
  Expected<void> FillTo(std::uint64_t end);
  Expected<void> SendFullParts();
  Expected<void> Store();

  const std::shared_ptr<ObjectStore> store_;
  std::atomic<std::uint64_t> size_;
  std::atomic<std::int64_t> modified_{FileTime::Now().seconds};
  std::atomic<int> writers_{0};
  std::atomic<bool> failed_{false};
  std::atomic<bool> removed_{false};

  TaskMutex mutex_;
  Target target_;
  std::unique_ptr<Source> old_;
  std::uint64_t old_end_;
  std::unique_ptr<Upload> upload_;
  std::uint64_t sent_ = 0;
  std::string buffer_;
  MemoryCharge charge_;
  bool changed_;
  Error failure_;
};

}  // namespace shunt::store
