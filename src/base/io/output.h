#pragma once

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <exception>
#include <memory>
#include <string_view>

#include "base/io/stream.h"
#include "base/text/copy.h"

namespace shunt {

// One command's buffer in front of a stream. Writing may throw StreamError or a Stop. Destroying it
// does not flush, since a failed write must be reported. One task uses it at a time.
class Output {
 public:
  enum class OnFailure : std::uint8_t {
    kThrow,
    // For a command that flushes sooner than its real twin: what that would still hold in its
    // buffer cannot break a pipe.
    kSpareShortOutput,
    // For a command that only reports on the files it changes, and must not be left half done.
    kThrowAtFinish,
  };

  explicit Output(Stream& stream) : stream_(stream) {}
  explicit Output(StreamPtr stream) : owned_(std::move(stream)), stream_(*owned_) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void Write(std::string_view bytes) {
    if (bytes.size() > static_cast<std::size_t>(end_ - next_)) return WriteBeyond(bytes);
    CopyShort(next_, bytes);
    next_ += bytes.size();
  }
  void Put(char byte) {
    if (next_ == end_) return WriteBeyond({&byte, 1});
    *next_++ = byte;
  }
  void WriteLine(std::string_view line, char delimiter = '\n') {
    Write(line);
    Put(delimiter);
  }
  void Repeat(char byte, std::size_t count);

  template <typename... Args>
  void Print(fmt::format_string<Args...> format, Args&&... args) {
    PrintFormatted(format, fmt::make_format_args(args...));
  }

  // Flushes, then passes `chunk` on without a copy where the stream allows.
  void Forward(const Chunk& chunk);
  void Flush();
  // Gives what is pending to `other`, and not to the stream.
  void MoveTo(Output& other);
  // From now on, every write goes to the stream at once. Nothing may be pending.
  void Unbuffer() { end_ = next_; }
  // Flushes for the last time.
  void Finish();
  // Finishes and commits a file that the command opened itself.
  void Close();

  Stream& stream() { return stream_; }
  OnFailure on_failure() const { return on_failure_; }
  void SetOnFailure(OnFailure reaction) { on_failure_ = reaction; }

  // For a scope, a Reader of this thread that is about to wait first flushes `out`, if that holds
  // more than a real program's buffer would.
  class Tie {
   public:
    explicit Tie(Output& out);
    ~Tie();
    Tie(const Tie&) = delete;
    Tie& operator=(const Tie&) = delete;

    static void BeforeReading(Stream& in);

   private:
    Output* const outer_;
  };

 private:
  void TakeLarge();
  void Pass(const Chunk& chunk);
  void PassOnFull();
  std::size_t Room() const;
  Chunk Detach(std::string_view pending);
  void WriteBeyond(std::string_view bytes);
  void PrintFormatted(fmt::string_view format, fmt::format_args args);

  StreamPtr owned_;
  Stream& stream_;
  std::array<char, 512> small_;  // Most output fits here, and needs no allocation.
  std::shared_ptr<char[]> large_;
  char* start_ = small_.data();
  char* next_ = start_;
  char* end_ = start_ + small_.size();
  std::size_t passed_ = 0;
  Deadline reader_due_ = kNever;  // When a reader that wants output early is worth a thread.
  OnFailure on_failure_ = OnFailure::kThrow;
  std::exception_ptr held_failure_;
};

}  // namespace shunt
