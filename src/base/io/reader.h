#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/io/stream.h"
#include "base/tasks/budget.h"

namespace shunt {

// One command's cursor on a stream. What it has not consumed goes back to the stream for the next
// command. A view that it returns is valid until the next call that reads. Reading checks the
// budget once per chunk, and may throw StreamError. One task uses it at a time.
class Reader {
 public:
  explicit Reader(Stream& stream) : stream_(stream) {}
  explicit Reader(StreamPtr stream) : owned_(std::move(stream)), stream_(*owned_) {}
  ~Reader() { Release(); }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // The bytes at hand, of any number. None means the end.
  std::string_view Peek() {
    if (chunk_.bytes.empty()) Fill();
    return chunk_.bytes;
  }
  void Consume(std::size_t count) { chunk_.bytes.remove_prefix(count); }
  // Peeks and consumes, with the right to keep the bytes or to forward them without a copy.
  Chunk Take();
  // Only the first `count` of the bytes at hand.
  Chunk Take(std::size_t count) {
    return count < chunk_.bytes.size() ? chunk_.TakeFront(count, Stream::kNoDelimiter)
                                       : std::exchange(chunk_, {});
  }
  // Whether no bytes are at hand.
  bool is_drained() const { return chunk_.bytes.empty(); }

  // The next line, without its delimiter.
  std::optional<std::string_view> NextLine(char delimiter = '\n') {
    const std::size_t end = chunk_.bytes.find(delimiter);
    if (end == std::string_view::npos) return NextLineAcrossChunks(delimiter);
    const std::string_view line(chunk_.bytes.data(), end);
    chunk_.bytes.remove_prefix(end + 1);
    return line;
  }
  // The same, for a loop that does little else: an optional takes a slow way through memory.
  bool ReadLine(std::string_view& line, char delimiter) {
    const std::size_t end = chunk_.bytes.find(delimiter);
    if (end != std::string_view::npos) [[likely]] {
      line = {chunk_.bytes.data(), end};
      chunk_.bytes.remove_prefix(end + 1);
      return true;
    }
    const std::optional<std::string_view> gathered = NextLineAcrossChunks(delimiter);
    line = gathered.value_or("");
    return gathered.has_value();
  }
  // As many whole lines as are at hand, with their delimiters, for scanning in bulk. Only the last
  // line of the input can lack its delimiter. None means the end.
  std::string_view NextLines(char delimiter = '\n');
  // Whether the line that was just returned ended the input without a delimiter.
  bool missing_delimiter() const { return missing_delimiter_; }

  // Exactly `count` bytes, or fewer at the end.
  std::string_view NextBytes(std::size_t count);
  // The rest of the input. It counts against the memory limit while this reader lives.
  std::string ReadAll();

  // Gives back what is not consumed, before the stream is used some other way.
  void Release();
  Stream& stream() { return stream_; }

 private:
  void Fill();
  void Gather(std::size_t count);
  void GatherOnSeveralCores();
  std::string_view GatherLine(char delimiter);
  std::optional<std::string_view> NextLineAcrossChunks(char delimiter);

  StreamPtr owned_;
  Stream& stream_;
  Chunk chunk_;
  std::string gathered_;  // A line or block that spans chunks.
  MemoryCharge charge_;
  bool missing_delimiter_ = false;
};

}  // namespace shunt
