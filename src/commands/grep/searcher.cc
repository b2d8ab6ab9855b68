#include "commands/grep/searcher.h"

#include <algorithm>
#include <utility>

#include "base/io/block_pool.h"
#include "base/io/shared_work.h"
#include "base/text/scan.h"
#include "commands/text/excerpt.h"

namespace shunt::commands {
namespace {

// As GNU grep's, since the first block decides whether a file is binary from its start.
constexpr std::size_t kBlockSize = 96 << 10;

std::string_view FirstBlockOf(std::string_view lines, char delimiter) {
  return lines.substr(0, std::min(lines.find(delimiter, kBlockSize), lines.size()) + 1);
}

bool IsUnmatched(const BlockScan& scan) { return !scan.has_nul && scan.hits.empty(); }

class Searcher {
 public:
  Searcher(const SearchOptions& options, SearchClient& client)
      : options_(options), client_(client) {}

  SearchResult Search(Reader& in, const BlockScan& start) {
    if (start.failure) ThrowReadError(*start.failure);
    if (!Done()) AnnounceBinaryEnd(in.Peek());
    while (!Done()) {
      const std::string_view lines = NextLines(in);
      if (lines.empty()) break;
      SearchBlocks(lines, start);
      if (options_.can_scan_ahead && !Done() && offset_ >= kBlockSize) return SearchRest(in);
    }
    return result_;
  }

 private:
  bool IsFull() const { return result_.selected >= options_.most_selected; }
  bool Done() const { return stopped_ || (IsFull() && context_left_ == 0 && !options_.passes_all); }

  bool OnlyCounts() const { return options_.only_counts && options_.most_selected == UINT64_MAX; }

  // Only some of a file in memory, which is at hand all at once.
  std::string_view NextLines(Reader& in) const {
    const std::string_view bytes = in.Peek();
    if (bytes.empty()) return bytes;
    const std::string_view block =
        bytes.size() > kPooledBlockSize ? FirstBlockOf(bytes, options_.delimiter) : "";
    if (!block.ends_with(options_.delimiter)) return in.NextLines(options_.delimiter);
    in.Consume(block.size());
    return block;
  }

  SearchResult SearchRest(Reader& in) {
    bool is_done = false;
    const auto scan_ahead = [&](const Chunk& lines) -> WorkQueue::Sequel {
      BlockScan scan(lines.bytes, options_, client_);
      // A buffer that is let go at once is still in the cache when it is filled again.
      const bool is_needed = scan.has_nul || options_.before + options_.after > 0 ||
                             options_.passes_all ||
                             (!OnlyCounts() && (options_.invert || !scan.hits.empty()));
      return [&, owner = is_needed ? lines.owner : nullptr, scan = std::move(scan)] {
        scan.has_nul ? SearchBlocks(scan.block, {}) : SearchBlock(scan);
        is_done = Done();
      };
    };
    ForEachBlockOfLines(in, options_.delimiter, std::cref(scan_ahead), is_done);
    return result_;
  }

  void SearchBlocks(std::string_view lines, const BlockScan& start) {
    while (!lines.empty() && !Done()) {
      CheckBudget();
      std::string_view block = FirstBlockOf(lines, options_.delimiter);
      const bool is_scanned = offset_ == 0 && !start.has_nul &&
                              block.data() == start.block.data() &&
                              block.size() == start.block.size();
      const std::size_t nul = is_scanned ? std::string_view::npos : block.find('\0');
      if (offset_ > 0) block = BeforeReadWithNul(block, nul);
      lines.remove_prefix(block.size());
      if (is_scanned) {
        SearchBlock(start);
      } else {
        stopped_ = !client_.OnBlock(block, offset_, nul < block.size());
        TakeHits(block, 0);
      }
    }
  }

  // GNU grep has printed the lines that it read before the piece which holds a NUL.
  std::string_view BeforeReadWithNul(std::string_view block, std::size_t nul) const {
    if (nul == std::string_view::npos || (offset_ + nul) % kBlockSize >= nul) return block;
    const std::string_view read = block.substr(0, nul - (offset_ + nul) % kBlockSize);
    const std::size_t size = FindLastByte(read, options_.delimiter) + 1;
    return size > 0 ? block.substr(0, size) : block;
  }

  // The first read decides whether a file is binary, also the part of it that is no whole line.
  void AnnounceBinaryEnd(std::string_view first) {
    first = first.substr(0, kBlockSize);
    const std::size_t start = first.rfind(options_.delimiter) + 1;
    const std::size_t nul = start > 0 ? first.find('\0', start) : std::string_view::npos;
    if (nul == std::string_view::npos || first.find('\0') < nul) return;
    std::string_view part = first.substr(nul, 1);
    stopped_ = !client_.OnBlock(part, nul, /*has_nul=*/true);
  }

  void SearchBlock(const BlockScan& scan) {
    std::string_view block = scan.block;
    stopped_ = !client_.OnBlock(block, offset_, /*has_nul=*/false);
    const bool passes_all =
        scan.hits.empty() && !options_.invert && context_left_ == 0 && !options_.passes_all;
    if (OnlyCounts() || (passes_all && options_.before == 0)) {
      result_.selected += options_.invert ? scan.line_count - scan.hits.size() : scan.hits.size();
      number_ += scan.line_count;
      offset_ += block.size();
      return;
    }
    TakeHits(block, TakeKnown(scan, 0));
  }

  // Returns where it has stopped.
  std::size_t TakeKnown(const BlockScan& scan, std::size_t at) {
    const auto take_up_to = [&](std::size_t end, bool matches) {
      if (end == at) return;
      const std::string_view lines(&scan.block[at], end - at);
      at = end;
      matches != options_.invert ? Select(lines, /*is_one=*/matches) : Pass(lines);
    };
    for (std::size_t index = 0, span = 0; index < scan.hits.size() && !Done(); ++index) {
      const RegexSpan& hit = scan.hits[index];
      take_up_to(hit.begin, false);
      if (!scan.span_ends.empty()) {
        spans_.emplace(scan.spans.data() + span, scan.span_ends[index] - span);
        span = scan.span_ends[index];
      }
      take_up_to(std::min(hit.end + 1, scan.block.size()), true);
      spans_.reset();
    }
    if (!Done()) take_up_to(scan.searched, false);
    return at;
  }

  void TakeHits(std::string_view block, std::size_t at) {
    found_.block = block;
    while (at < block.size() && !Done()) {
      found_.hits.clear();
      found_.searched = IsFull() ? block.size() : client_.FindLines(block, at, found_.hits);
      at = TakeKnown(found_, at);
    }
    KeepContext();
  }

  std::string_view TakeLine(std::string_view& lines) const {
    const std::size_t end = std::min(lines.find(options_.delimiter), lines.size());
    const std::string_view line = lines.substr(0, end + 1);
    lines.remove_prefix(line.size());
    return line;
  }

  void Emit(std::string_view line, bool selected) {
    const bool after_gap = offset_ != emitted_end_;
    const std::uint64_t offset = std::exchange(offset_, offset_ + line.size());
    emitted_end_ = offset_;
    if (line.back() == options_.delimiter) line.remove_suffix(1);
    stopped_ = stopped_ || !client_.OnLine({line, ++number_, offset, selected, after_gap,
                                            selected ? spans_ : std::nullopt});
  }

  void Select(std::string_view lines, bool is_one) {
    while (!lines.empty() && !stopped_) {
      if (IsFull()) return Pass(lines);
      if (options_.before > 0) EmitContextBefore();
      Emit(is_one ? std::exchange(lines, {}) : TakeLine(lines), true);
      result_ = {result_.selected + 1, offset_};
      context_left_ = options_.after;
    }
  }

  void Pass(std::string_view lines) {
    while (options_.passes_all && !lines.empty()) Emit(TakeLine(lines), false);
    for (; context_left_ > 0 && !lines.empty(); --context_left_) Emit(TakeLine(lines), false);
    if (lines.empty()) return;
    if (options_.numbers_lines) number_ += CountByte(lines, options_.delimiter);
    offset_ += lines.size();
    passed_ = {passed_.empty() ? lines.begin() : passed_.begin(), lines.end()};
    if (options_.before == 0) passed_ = {};
  }

  std::size_t StartOfContext(std::string_view lines) const {
    return StartOfLast(lines, {Amount::Unit::kLines, options_.before}, options_.delimiter);
  }

  // The block is about to go, but a later one may need its last lines.
  void KeepContext() {
    if (passed_.empty()) return;
    const std::size_t start = StartOfContext(passed_);
    if (start > 0) kept_.clear();
    charge_.Set(kept_.size() + passed_.size() - start);
    kept_ += std::exchange(passed_, {}).substr(start);
    kept_.erase(0, StartOfContext(kept_));
  }

  void EmitContextBefore() {
    KeepContext();
    number_ -= CountByte(kept_, options_.delimiter);
    offset_ -= kept_.size();
    for (std::string_view lines = kept_; !lines.empty();) Emit(TakeLine(lines), false);
    kept_.clear();
  }

  const SearchOptions& options_;
  SearchClient& client_;
  SearchResult result_;
  bool stopped_ = false;
  std::uint64_t offset_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t emitted_end_ = UINT64_MAX;
  std::uint64_t context_left_ = 0;
  std::string kept_;         // Lines that may yet become context: those of earlier blocks,
  std::string_view passed_;  // and those of this one.
  BlockScan found_;
  std::optional<std::span<const RegexSpan>> spans_;
  MemoryCharge charge_;
};

}  // namespace

BlockScan::BlockScan(std::string_view lines, const SearchOptions& options, SearchClient& client)
    : block(lines), has_nul(options.delimiter != '\0' && lines.contains('\0')) {
  if (has_nul) return;
  const bool wants_one = options.stops_at_first && !options.invert;
  while (searched < block.size() && (hits.empty() || !wants_one))
    searched = client.FindLines(block, searched, hits);
  if (options.only_counts ? options.invert : options.numbers_lines && hits.empty())
    line_count = CountByte(block, options.delimiter) + (block.ends_with(options.delimiter) ? 0 : 1);
  if (options.spans == nullptr || options.invert || block.size() > 2 * kBlockSize) return;
  span_ends.reserve(hits.size());
  for (const RegexSpan& hit : hits) {
    ForEachMatch(*options.spans, hit.In(block), [&](RegexSpan match) { spans.push_back(match); });
    span_ends.push_back(spans.size());
  }
}

BlockScan ScanStart(Reader& in, const SearchOptions& options, SearchClient& client) try {
  const std::string_view bytes = in.Peek();
  const std::string_view lines = bytes.substr(0, FindLastByte(bytes, options.delimiter) + 1);
  if (lines.empty() || !options.can_scan_ahead) return {};
  BlockScan start(FirstBlockOf(lines, options.delimiter), options, client);
  // A byte-order mark changes how the rest is read.
  if (!options.may_seem_empty || !IsUnmatched(start) || bytes.size() >= kPooledBlockSize ||
      !IsAscii(bytes.substr(0, 1)) ||
      !IsUnmatched({bytes.substr(start.block.size()), options, client}))
    return start;
  in.Consume(bytes.size());
  if (in.Peek().empty()) return {};
  in.Release();
  BlockScan none;
  if (const auto back = in.stream().Seek(-std::ssize(bytes), Stream::Whence::kCurrent); !back)
    none.failure = back.error();
  return none;
} catch (const StreamError&) {
  return {};  // The search will meet it again.
}

void EndLinesAtNuls(std::string_view& block, std::string& copy) {
  RequireMemory(block.size());
  copy = block;
  std::ranges::replace(copy, '\0', '\n');
  block = copy;
}

SearchResult SearchLines(Reader& in, const SearchOptions& options, SearchClient& client,
                         const BlockScan& start) {
  return Searcher(options, client).Search(in, start);
}

}  // namespace shunt::commands
