#include "commands/grep/searcher.h"

#include <utility>

#include "base/text/scan.h"
#include "commands/text/excerpt.h"

namespace shunt::commands {
namespace {

// As GNU grep's, since the first block decides whether a file is binary from its start.
constexpr std::size_t kBlockSize = 96 << 10;

class Searcher {
 public:
  Searcher(const SearchOptions& options, SearchClient& client)
      : options_(options), client_(client) {}

  SearchResult Search(Reader& in) {
    if (!Done()) AnnounceBinaryEnd(in.Peek());
    while (!Done()) {
      std::string_view lines = in.NextLines(options_.delimiter);
      if (lines.empty()) break;
      while (!lines.empty() && !Done()) {
        CheckBudget();
        const std::size_t end = std::min(lines.find(options_.delimiter, kBlockSize), lines.size());
        std::string_view block = lines.substr(0, end + 1);
        lines.remove_prefix(block.size());
        stopped_ = !client_.OnBlock(block, offset_);
        SearchBlock(block);
      }
    }
    return result_;
  }

 private:
  bool IsFull() const { return result_.selected >= options_.most_selected; }
  bool Done() const { return stopped_ || (IsFull() && context_left_ == 0); }

  // The first read decides whether a file is binary, also the part of it that is no whole line.
  void AnnounceBinaryEnd(std::string_view first) {
    first = first.substr(0, kBlockSize);
    const std::size_t start = first.rfind(options_.delimiter) + 1;
    const std::size_t nul = start > 0 ? first.find('\0', start) : std::string_view::npos;
    if (nul == std::string_view::npos || first.find('\0') < nul) return;
    std::string_view part = first.substr(nul, 1);
    stopped_ = !client_.OnBlock(part, nul);
  }

  void SearchBlock(std::string_view block) {
    std::size_t at = 0;
    const auto take_up_to = [&](std::size_t end, bool matches) {
      const std::string_view lines = block.substr(at, end - at);
      if (lines.empty()) return;
      at = end;
      matches != options_.invert ? Select(lines, /*is_one=*/matches) : Pass(lines);
    };
    while (at < block.size() && !Done()) {
      hits_.clear();
      const std::size_t searched = IsFull() ? block.size() : client_.FindLines(block, at, hits_);
      for (const RegexSpan& hit : hits_) {
        take_up_to(hit.begin, false);
        take_up_to(std::min(hit.end + 1, block.size()), true);
        if (Done()) break;
      }
      if (!Done()) take_up_to(searched, false);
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
    stopped_ = stopped_ || !client_.OnLine({line, ++number_, offset, selected, after_gap});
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
    while (options_.passes_all && !IsFull() && !lines.empty()) Emit(TakeLine(lines), false);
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
  std::vector<RegexSpan> hits_;
  MemoryCharge charge_;
};

}  // namespace

SearchResult SearchLines(Reader& in, const SearchOptions& options, SearchClient& client) {
  return Searcher(options, client).Search(in);
}

}  // namespace shunt::commands
