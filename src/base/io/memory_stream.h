#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/io/stream.h"
#include "base/tasks/budget.h"
#include "base/tasks/wait.h"

namespace shunt {

// A stream to read that yields `bytes`: a here-document, or a call's stdin.
StreamPtr MakeTextSource(std::string bytes);
// The same, for bytes that the caller goes on using.
StreamPtr MakeChunkSource(Chunk chunk);

// How many bytes the stream had at first, if it is one of those.
std::optional<std::size_t> TextSourceSize(const Stream& stream);

// The rest of `stream`, or the error with which reading it failed.
Expected<std::string> ReadWhole(Stream& stream);

// Collects what is written to it, against the memory limit.
class CaptureStream final : public Stream {
 public:
  void Write(std::string_view bytes) override;
  std::string Take();

 private:
  std::mutex mutex_;
  std::string bytes_;
  MemoryCharge charge_;
};

// The base of a stream whose bytes come from elsewhere in pieces of any size.
class PulledStream : public Stream {
 public:
  Chunk Read(std::size_t most, int delimiter) override;
  void Unread(Chunk rest) override;
  bool WaitReadable(Deadline until) override;

 protected:
  // The next piece, or none at the end. It may block. One task calls it at a time.
  virtual Chunk Pull() = 0;
  virtual bool WaitPullable(Deadline /*until*/) { return true; }

 private:
  bool TakeHeld(std::size_t most, int delimiter, Chunk& taken);

  TaskMutex pulling_;
  std::mutex mutex_;
  std::vector<Chunk> held_;  // The last one is read first.
};

}  // namespace shunt
