#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "base/io/stream.h"
#include "base/io/unique_fd.h"
#include "base/tasks/budget.h"
#include "vfs/file_system.h"

namespace shunt {

// The base of an open regular file: it keeps the position and enforces the open mode.
class FileStream : public Stream {
 public:
  static constexpr std::uint64_t kLargestFile = INT64_MAX;

  explicit FileStream(OpenMode mode) : mode_(mode) {}

  Chunk Read(std::size_t most, int delimiter) final;
  void Unread(Chunk rest) final;
  void Write(std::string_view bytes) final;
  Expected<std::uint64_t> Seek(std::int64_t offset, Whence whence) final;
  Expected<void> Resize(std::uint64_t size) final;
  FileInfo Info() final;
  // The right to write is the right to set the times.
  Expected<void> Touch(const Attributes& times);

  // The same file from its start, as Linux opens /dev/fd/N. Null if `mode` asks for more rights.
  static Expected<StreamPtr> OpenAgain(const std::shared_ptr<FileStream>& file, OpenMode mode);

  // For a stream that only reads: from now on it reads `copy`, from the same position. Only once.
  void ContinueIn(std::shared_ptr<FileStream> copy);

  // For a stream that is Lendable: a descriptor that has the same position as the stream, as one
  // that a process inherits does. It lasts until each Share() has had its EndSharing().
  Expected<int> Share();
  void EndSharing();
  int access_flags() const;

 protected:
  virtual FileInfo Describe() = 0;

  // These are called one at a time, under a plain mutex, so they must not wait for another task.

  // Some bytes from `offset`, or none at the end. `wanted` is only a hint.
  virtual Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) = 0;
  // Writes everything, at the end if there is no offset. Returns the offset after the last byte.
  virtual Expected<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                          std::string_view bytes);
  virtual Expected<void> SetSize(std::uint64_t size);
  virtual Expected<void> SetTimes(const Attributes& times);

  // For ReadLater(): moves on by `size` unless that passes `end`, and returns where it was.
  std::optional<std::uint64_t> Skip(std::size_t size, std::uint64_t end);

 private:
  class Reopened;

  Expected<Chunk> ReadCurrent(std::uint64_t offset, std::size_t wanted);
  void MoveTo(std::uint64_t position);
  std::uint64_t CurrentPosition() const;
  void MoveShared(std::int64_t distance);

  const OpenMode mode_;
  std::mutex mutex_;
  std::uint64_t position_ = 0;
  std::string_view last_read_;  // What ends at the position, if it was just lent.
  // Given back after another task had read on, so that stepping back would repeat its bytes.
  std::vector<Chunk> held_;
  UniqueFd shared_;  // While there is one, its position counts.
  std::size_t sharers_ = 0;
  std::shared_ptr<FileStream> copy_;
  std::atomic<bool> has_copy_ = false;  // For Info(), which takes no lock.
};

// A file to read, whose status and bytes are those given.
StreamPtr OpenCopy(const FileInfo& info, Chunk bytes, MemoryCharge charge);

}  // namespace shunt
