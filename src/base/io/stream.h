#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/io/file_info.h"
#include "base/result.h"
#include "base/tasks/clock.h"

namespace shunt {

// Bytes on loan. They stay valid and unchanged for as long as `owner` is held.
struct Chunk {
  static Chunk Own(std::string bytes);

  // Splits off the part that a Read() with these arguments returns.
  Chunk TakeFront(std::size_t most, int delimiter);

  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// A read or write failed on an open stream. If a command does not catch it, it ends that command
// with "NAME: read error: ..." or "NAME: write error: ...".
struct StreamError {
  enum class Direction { kRead, kWrite };

  std::string Message() const;

  Direction direction;
  Error error;
};

[[noreturn]] void ThrowReadError(Error error);
[[noreturn]] void ThrowWriteError(Error error);

// An open file, pipe end or device: what a descriptor refers to. It closes with its last owner.
// Tasks share streams, so every method is thread-safe. Commands use them through Reader and Output.
class Stream {
 public:
  static constexpr std::size_t kAnySize = SIZE_MAX;
  static constexpr int kNoDelimiter = -1;
  enum class Whence { kStart, kCurrent, kEnd };

  virtual ~Stream() = default;

  // Takes the next bytes, blocking until there are some; none means the end. It takes at most
  // `most`, and nothing after the first `delimiter` (0 to 255), so tasks that share a stream can
  // each take whole lines. Throws StreamError; by default, EBADF.
  virtual Chunk Read(std::size_t most, int delimiter);
  // Puts back the tail of the last chunk, for the next reader. Never throws.
  virtual void Unread(Chunk rest);
  // Whether a Read() would return without blocking, waiting for that no later than `until`.
  virtual bool WaitReadable(Deadline until);
  // Whether a Read() neither waits nor has effects, so that any thread may do it ahead of its turn.
  virtual bool is_local_file() const { return false; }
  // Whether it is a local file whose Read() costs next to nothing.
  virtual bool is_in_memory() const { return false; }
  // Skips the next bytes, and returns a call that reads those in any thread, while the stream
  // lives. Null, as by default, if they have to be read now.
  virtual std::function<Chunk()> ReadLater() { return nullptr; }

  // Writes everything. Throws StreamError (by default, EBADF) or BrokenPipe.
  virtual void Write(std::string_view bytes);
  // As Write(), but the stream may keep the chunk instead of copying it.
  virtual void Forward(const Chunk& chunk) { Write(chunk.bytes); }
  // Whether its reader may stop the writer early, as `head` does, and so should not be kept
  // waiting.
  virtual bool wants_output_early() const { return false; }
  // Whoever opened a file for writing calls this when done: a remote mount may only fail here.
  virtual Expected<void> Commit() { return {}; }
  // As fsync(2), for a file that lies on a disk.
  virtual Expected<void> Sync() { return {}; }

  // Returns the new position. By default, ESPIPE.
  virtual Expected<std::uint64_t> Seek(std::int64_t offset, Whence whence);
  // By default, EINVAL.
  virtual Expected<void> Resize(std::uint64_t size);
  // By default, that of a pipe.
  virtual FileInfo Info();
};

using StreamPtr = std::shared_ptr<Stream>;

}  // namespace shunt
