#include "base/io/reader.h"

#include "base/huge_pages.h"
#include "base/io/block_pool.h"
#include "base/io/output.h"
#include "base/scope_exit.h"
#include "base/tasks/work_queue.h"
#include "base/text/scan.h"

namespace shunt {

void Reader::Fill() {
  CheckBudget();
  chunk_ = {};  // Let go first, so that the stream can use its buffer again.
  Output::Tie::BeforeReading(stream_);
  chunk_ = stream_.Read(Stream::kAnySize, Stream::kNoDelimiter);
}

Chunk Reader::Take() {
  Peek();
  return std::exchange(chunk_, {});
}

void Reader::Release() {
  if (!chunk_.bytes.empty()) stream_.Unread(std::exchange(chunk_, {}));
}

void Reader::Gather(std::size_t count) {
  const std::string_view part = chunk_.bytes.substr(0, count);
  charge_.Set(std::max(charge_.bytes(), gathered_.size() + part.size()));
  ReserveIfLong(gathered_, gathered_.size() + part.size());
  gathered_ += part;
  Consume(part.size());
}

std::string_view Reader::GatherLine(char delimiter) {
  gathered_.clear();
  while (!Peek().empty()) {
    const std::size_t end = chunk_.bytes.find(delimiter);
    if (end != std::string_view::npos) {
      Gather(end + 1);
      missing_delimiter_ = false;
      return gathered_;
    }
    Gather(Stream::kAnySize);
    SetMemoryAside(gathered_.size());  // Most commands copy a line.
  }
  if (!gathered_.empty()) missing_delimiter_ = true;
  return gathered_;
}

std::optional<std::string_view> Reader::NextLineAcrossChunks(char delimiter) {
  if (Peek().empty()) return std::nullopt;
  std::string_view line = GatherLine(delimiter);
  if (!missing_delimiter_) line.remove_suffix(1);
  return line;
}

std::string_view Reader::NextLines(char delimiter) {
  const std::string_view bytes = Peek();
  if (bytes.empty()) return {};
  const std::size_t last = FindLastByte(bytes, delimiter);
  if (last == std::string_view::npos) return GatherLine(delimiter);
  Consume(last + 1);
  return bytes.substr(0, last + 1);
}

std::string_view Reader::NextBytes(std::size_t count) {
  if (count == 0) return {};
  if (const std::string_view bytes = Peek(); bytes.size() >= count) {
    Consume(count);
    return bytes.substr(0, count);
  }
  gathered_.clear();
  while (gathered_.size() < count && !Peek().empty()) Gather(count - gathered_.size());
  return gathered_;
}

// As far as the room that is reserved goes. Each job fills one huge page, since two that both meet
// a new one would each clear it.
void Reader::GatherOnSeveralCores() {
  std::size_t planned = gathered_.size();
  std::size_t filled = planned;
  const ScopeExit cut([&] { gathered_.resize(filled); });
  gathered_.resize_and_overwrite(
      gathered_.capacity(), [size = gathered_.capacity()](char*, std::size_t) { return size; });
  char* const bytes = gathered_.data();
  const auto page_of = [&](std::size_t at) {
    return reinterpret_cast<std::uintptr_t>(bytes + at) / kHugePage;
  };
  WorkQueue queue;
  while (true) {
    const std::size_t start = planned;
    std::vector<std::function<Chunk()>> reads;
    for (; planned + kPooledBlockSize <= gathered_.size() && page_of(planned) == page_of(start);
         planned += kPooledBlockSize) {
      std::function<Chunk()> read = stream_.ReadLater();
      if (!read) break;
      reads.push_back(std::move(read));
    }
    if (reads.empty()) return queue.Finish();
    charge_.Set(std::max(charge_.bytes(), planned));
    queue.Add([&filled, bytes, start, reads = std::move(reads)]() -> WorkQueue::Sequel {
      std::size_t end = start;
      for (const auto& read : reads) end += read().bytes.copy(bytes + end, kPooledBlockSize);
      // If the file has shrunk meanwhile, it ends at the first gap.
      return [&filled, start, end] { filled = filled == start ? end : filled; };
    });
  }
}

std::string Reader::ReadAll() {
  gathered_.clear();
  constexpr std::size_t kLarge = 256 << 10;
  for (bool has_room = false; !Peek().empty();) {
    Gather(Stream::kAnySize);
    // Growing step by step would copy it all twice more. Room that is not used costs nothing.
    if (gathered_.size() < kLarge || std::exchange(has_room, true)) continue;
    const std::size_t size = std::min<std::uint64_t>(stream_.Info().size, CurrentLimits().memory);
    ReserveToFill(gathered_, size < 2 * kHugePage ? size : size + kHugePage);
    if (WorkQueue::IsWorthwhile()) GatherOnSeveralCores();
  }
  return std::exchange(gathered_, {});
}

}  // namespace shunt
