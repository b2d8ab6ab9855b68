#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include "base/regex/matcher.h"
#include "base/regex/pcre_code.h"
#include "base/regex/per_worker.h"
#include "base/regex/perl_parser.h"
#include "base/regex/span_finder.h"
#include "base/tasks/task.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::regex {
namespace {

constexpr std::uint32_t kMatchLimit = 10'000'000;  // For each starting position.
constexpr std::size_t kMostUncheckedBytes = 1 << 28;
constexpr std::size_t kShortText = 1024;
constexpr std::size_t kShortLine = 512;
constexpr std::uint32_t kMostStack = 64 << 20;

// Whether PCRE2 tries it only at the start of the text or of a line, as it does for a leading .*.
bool IsAnchored(const pcre2_code* code) {
  constexpr std::uint32_t kAtStartOfLine = 2;
  std::uint32_t flags = 0;
  std::uint32_t start = 0;
  pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &flags);
  pcre2_pattern_info(code, PCRE2_INFO_FIRSTCODETYPE, &start);
  return (flags & PCRE2_ANCHORED) != 0 || start == kAtStartOfLine;
}

// Removes settings such as (*UCP), which have to stay first.
std::string_view TakeSettings(std::string_view& pattern) {
  const std::string_view whole = pattern;
  while (pattern.starts_with("(*") && pattern.contains(')')) {
    const std::string_view name = pattern.substr(2, pattern.find(')') - 2);
    const auto starts = [&](auto... prefixes) { return (name.starts_with(prefixes) || ...); };
    if (!starts("UTF", "UCP", "NO", "LIMIT_", "CR", "LF", "ANY", "NUL", "BSR_")) break;
    pattern.remove_prefix(name.size() + 3);
  }
  return whole.substr(0, whole.size() - pattern.size());
}

// One pattern for all. `start` comes first at each starting position.
std::string Combine(std::span<const std::string> patterns, const RegexOptions& options,
                    const char* start) {
  std::string settings;
  std::string choice = patterns.empty() ? "(*FAIL)" : "";
  for (std::string_view pattern : patterns) {
    CompileCode(pattern, options);  // Its mistakes must not be hidden by what surrounds it.
    settings += TakeSettings(pattern);
    // The end closes a \Q, and a comment under (?x).
    choice += (choice.empty() ? "(?:" : "|(?:") + std::string(pattern) + "\\E(?x)\n)";
  }
  if (options.whole_line) return settings + start + "^(?|" + choice + ")$";
  if (options.whole_words) return settings + start + "(?<!\\w)(?|" + choice + ")(?!\\w)";
  return settings + start + "(?|" + choice + ")";
}

// What one thread needs for searching.
struct Scratch {
  Scratch() {
    if (context == nullptr) throw std::bad_alloc();
    pcre2_set_heap_limit(context.get(), kMostStack >> 10);
    pcre2_set_callout(context.get(), OnCallout, this);
  }

  static Scratch& OfThisThread() {
    thread_local Scratch scratch;
    return scratch;
  }

  // An exception must not pass through the library.
  static int OnCallout(pcre2_callout_block* /*block*/, void* self) {
    try {
      CheckBudget();
      return 0;
    } catch (...) {
      static_cast<Scratch*>(self)->stop = std::current_exception();
      return PCRE2_ERROR_CALLOUT;
    }
  }

  // A match starts within `starts`, both ends included. Only code with callouts heeds an end.
  int Match(const pcre2_code* code, std::uint32_t pairs, std::string_view text, RegexSpan starts,
            std::uint32_t limit, std::uint32_t flags, bool is_native) {
    const std::size_t from = starts.begin;
    pcre2_set_match_limit(context.get(), limit);
    pcre2_set_offset_limit(context.get(), starts.end);
    if (data == nullptr || pcre2_get_ovector_count(data.get()) < pairs) {
      data.reset(pcre2_match_data_create(pairs, nullptr));
    }
    const auto match = [&] {
      const auto call = is_native ? pcre2_jit_match : pcre2_match;
      return call(code, Bytes(text), text.size(), from, flags, data.get(), context.get());
    };
    int result = match();
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
      const MemoryCharge charge(std::min<std::size_t>(kMostStack, CurrentLimits().memory / 2));
      const std::unique_ptr<pcre2_jit_stack, Freeing<pcre2_jit_stack_free>> stack(
          pcre2_jit_stack_create(1 << 20, charge.bytes(), nullptr));
      pcre2_jit_stack_assign(context.get(), nullptr, stack.get());
      result = match();
      pcre2_jit_stack_assign(context.get(), nullptr, nullptr);
    }
    if (stop != nullptr) std::rethrow_exception(std::exchange(stop, nullptr));
    return result;
  }

  // For a line that is shorter than kShortLine.
  int MatchNatively(const pcre2_code* code, std::string_view line, std::size_t from = 0) {
    pcre2_set_match_limit(context.get(), kMostUncheckedBytes / (kShortLine * kShortLine));
    pcre2_set_offset_limit(context.get(), PCRE2_UNSET);
    if (data == nullptr) data.reset(pcre2_match_data_create(1, nullptr));
    return pcre2_jit_match(code, Bytes(line), line.size(), from, 0, data.get(), context.get());
  }

  std::unique_ptr<pcre2_match_context, Freeing<pcre2_match_context_free>> context{
      pcre2_match_context_create(nullptr)};
  MatchData data;
  std::exception_ptr stop;
};

[[noreturn]] void EndLine(int error) {
  if (Task* const task = Task::Current()) {
    task->budget().End(
        {125, "shunt: a Perl regular expression backtracked too much: " + ErrorText(error) + "\n"});
  }
  throw BudgetEnded{};
}

class PerlMatcher final : public Matcher {
 public:
  PerlMatcher(std::span<const std::string> patterns, const RegexOptions& options)
      : pattern_(Combine(patterns, options, "(?C)")),
        plain_pattern_(Combine(patterns, options, "")),
        patterns_(patterns.begin(), patterns.end()),
        options_(options),
        code_(CompileCode(plain_pattern_, options)) {
    pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &group_count_);
    // A setting such as (*NO_JIT) or (*UTF) needs the checks of the general call.
    is_native_ = pcre2_jit_compile(code_.get(), JitMode()) == 0 && !pattern_.contains("(*");
    needs_valid_text_ = !options.bytes && IsAnchored(code_.get());
    std::size_t native_bytes = 0;
    pcre2_pattern_info(code_.get(), PCRE2_INFO_JITSIZE, &native_bytes);
    ChargeFor(3 * pattern_.size() + 4 * native_bytes);
  }

  bool Contains(std::string_view text) const override {
    return Search(text, 0, nullptr).has_value();
  }

  std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                  std::vector<RegexSpan>* groups) const override {
    if (groups == nullptr && options_.newlines == RegexNewlines::kLines &&
        text.size() < kShortLine && IsAscii(text) && AsciiCode() != nullptr) {
      Scratch& scratch = Scratch::OfThisThread();
      const int result = scratch.MatchNatively(ascii_code_.get(), text, from);
      if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
      const PCRE2_SIZE* const offsets = pcre2_get_ovector_pointer(scratch.data.get());
      if (result >= 0) return RegexSpan{offsets[0], offsets[1]};
    }
    if (const std::size_t size = text.size() - from + 1;
        size <= kShortText && (!needs_valid_text_ || IsValidUtf8(text.substr(from)))) {
      // With no callout, each step may scan the whole text.
      const int result =
          Attempt(code_.get(), text, {.begin = from}, kMostUncheckedBytes / (size * size));
      if (result != PCRE2_ERROR_MATCHLIMIT) return Conclude(result, groups);
    }
    const Tree* const tree = SpanTree();
    const auto finder = finders_.TryLock();
    if (tree == nullptr || finder == nullptr) return SearchStarting(text, {.begin = from}, groups);
    if (*finder == nullptr) *finder = std::make_unique<SpanFinder>(*tree);
    return SearchWithFinder(**finder, text, from, groups);
  }

  // Short lines of ASCII, which most are, take neither a check of the encoding nor a callout.
  std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                        std::vector<RegexSpan>& found) const override {
    const bool is_by_line = delimiter == '\n' && options_.newlines == RegexNewlines::kLines;
    if (const Matcher* filter = is_by_line ? FilterFor(lines.size() - from) : nullptr)
      return FindFiltered(*filter, lines, from, found);
    constexpr std::size_t kWindow = 8 << 10;
    const std::size_t stop = std::min(lines.find(delimiter, from + kWindow), lines.size() - 1) + 1;
    const pcre2_code* const code = IsAscii(lines.substr(from, stop - from)) ? AsciiCode() : nullptr;
    Scratch& scratch = Scratch::OfThisThread();
    for (std::size_t end = 0; from < stop; from = end + 1) {
      CheckBudget();
      end = std::min(lines.find(delimiter, from), lines.size());
      const std::string_view line = lines.substr(from, end - from);
      const int result = code != nullptr && line.size() < kShortLine
                             ? scratch.MatchNatively(code, line)
                             : PCRE2_ERROR_MATCHLIMIT;
      if (result >= 0 || (result != PCRE2_ERROR_NOMATCH && Contains(line)))
        found.push_back({from, end});
    }
    return stop;
  }

  std::size_t group_count() const override { return group_count_; }

  std::optional<std::size_t> FindGroup(std::string_view name) const override {
    const int number = pcre2_substring_number_from_name(code_.get(), Bytes(std::string(name)));
    return number < 0 ? std::nullopt : std::optional<std::size_t>(number);
  }

 private:
  std::uint32_t JitMode() const {
    return options_.is_open_ended ? PCRE2_JIT_PARTIAL_HARD : PCRE2_JIT_COMPLETE;
  }

  std::optional<RegexSpan> SearchStarting(std::string_view text, RegexSpan starts,
                                          std::vector<RegexSpan>* groups) const {
    const std::optional<RegexSpan> match = SearchWith(0, text, starts, groups);
    if (!needs_valid_text_) return match;
    const RegexSpan seen{starts.begin, std::min(match ? match->end : starts.end, text.size())};
    return IsValidUtf8(seen.In(text)) ? match : SearchEachStretch(text, starts, groups);
  }

  // A leading .* stops at a byte that is not UTF-8, so a match may start after one.
  std::optional<RegexSpan> SearchEachStretch(std::string_view text, RegexSpan starts,
                                             std::vector<RegexSpan>* groups) const {
    const std::size_t last = std::min(starts.end, text.size());
    for (std::size_t at = starts.begin; at <= last; ++at) {
      CheckBudget();
      const std::size_t begin = at;
      for (Rune rune{}; at < last && (rune = DecodeRune(text.substr(at))).valid;) at += rune.size;
      auto match = begin < at ? SearchWith(0, text, {begin, at - 1}, groups) : std::nullopt;
      if (!match) match = SearchWith(PCRE2_NO_DOTSTAR_ANCHOR, text, {at, at}, groups);
      if (match) return match;
    }
    return std::nullopt;
  }

  std::optional<RegexSpan> SearchWith(std::uint32_t flags, std::string_view text, RegexSpan starts,
                                      std::vector<RegexSpan>* groups) const {
    constexpr std::size_t kLeastCostOfStep = 128;
    int result = Attempt(CodeWith(flags, Callouts::kBeforeScans), text, starts,
                         kMostUncheckedBytes / std::max(pattern_.size(), kLeastCostOfStep));
    if (result == PCRE2_ERROR_MATCHLIMIT)
      result = Attempt(CodeWith(flags, Callouts::kEverywhere), text, starts, kMatchLimit);
    return Conclude(result, groups);
  }

  // `limit` counts the steps from each starting position.
  int Attempt(const pcre2_code* code, std::string_view text, RegexSpan starts,
              std::size_t limit) const {
    if (code == nullptr) return PCRE2_ERROR_MATCHLIMIT;
    return Scratch::OfThisThread().Match(
        code, group_count_ + 1, text, starts, std::min<std::size_t>(limit + 1, kMatchLimit),
        options_.is_open_ended ? PCRE2_PARTIAL_HARD : 0, code == code_.get() && is_native_);
  }

  std::optional<RegexSpan> Conclude(int result, std::vector<RegexSpan>* groups) const {
    if (result == PCRE2_ERROR_NOMATCH) return std::nullopt;
    const PCRE2_SIZE* const offsets = pcre2_get_ovector_pointer(Scratch::OfThisThread().data.get());
    if (result == PCRE2_ERROR_PARTIAL) return RegexSpan{.begin = offsets[0]};
    if (result < 0) EndLine(result);
    if (groups != nullptr) {
      groups->assign(group_count_ + 1, {});
      for (int i = 0; i < result; ++i) (*groups)[i] = {offsets[2 * i], offsets[2 * i + 1]};
    }
    return RegexSpan{offsets[0], offsets[1]};
  }

  // PCRE2 only checks candidates, and fills in the groups.
  std::optional<RegexSpan> SearchWithFinder(SpanFinder& finder, std::string_view text,
                                            std::size_t from,
                                            std::vector<RegexSpan>* groups) const {
    using enum SpanFinder::Finding::Kind;
    constexpr std::size_t kCostOfTry = 128;
    for (std::size_t reach = 0; from <= text.size();) {
      auto [kind, span, skipped] = finder.Find(text, from);
      if (kind == kNothing) break;
      if (kind == kMatch && groups == nullptr) return span;
      if (kind == kMatch)
        return SearchStarting(text, {span.begin - skipped, span.begin - skipped}, groups);
      // Candidates that crowd are checked together.
      reach = span.begin - from < kCostOfTry ? 2 * reach + 1 : 0;
      span.end = std::min(std::min(span.end, text.size()) + reach, text.size());
      if (const std::optional<RegexSpan> match = SearchStarting(text, span, groups)) return match;
      from = span.end + 1;
      while (!options_.bytes && from < text.size() && IsContinuation(text[from])) ++from;
      CheckBudget();
    }
    return std::nullopt;
  }

  const Tree* SpanTree() const {
    std::call_once(has_span_tree_,
                   [this] { span_tree_ = ParsePerl(patterns_, options_, Question::kWhere); });
    return span_tree_ ? &*span_tree_ : nullptr;
  }

  // Null until enough text has been seen, and once it has let too much pass.
  const Matcher* FilterFor(std::size_t size) const {
    constexpr std::size_t kBytesBeforeFilter = 48 << 10;
    if (!filter_pays_.load(std::memory_order_relaxed) ||
        (bytes_before_filter_ < kBytesBeforeFilter &&
         (bytes_before_filter_ += size) < kBytesBeforeFilter))
      return nullptr;
    std::call_once(has_filter_, [this] {
      std::optional<Tree> tree = ParsePerl(patterns_, options_, Question::kWhichLines);
      if (!tree || !Nfa::Of(*tree)) return;
      is_filter_loose_ = tree->is_loose;
      filter_ = MakePosixMatcher(*std::move(tree));
    });
    return filter_.get();
  }

  std::size_t FindFiltered(const Matcher& filter, std::string_view lines, std::size_t from,
                           std::vector<RegexSpan>& found) const {
    constexpr std::size_t kTellingSize = 32 << 10;
    const auto before = static_cast<std::ptrdiff_t>(found.size());
    const std::size_t stop = filter.FindLines(lines, from, '\n', found);
    if (!is_filter_loose_) return stop;
    std::size_t checked = 0;
    const auto is_false = [&](RegexSpan line) {
      CheckBudget();
      checked += line.size();
      return !Contains(line.In(lines));
    };
    found.erase(std::remove_if(found.begin() + before, found.end(), is_false), found.end());
    if (checked > kTellingSize && 2 * checked > stop - from) filter_pays_ = false;
    return stop;
  }

  // Null unless the expression means the same for bytes, and has no callout of its own.
  const pcre2_code* AsciiCode() const {
    if (const pcre2_code* const known = known_ascii_code_.load(std::memory_order_acquire))
      return known;
    std::call_once(has_ascii_code_, [this] {
      const auto holds = [&](auto... parts) { return (plain_pattern_.contains(parts) || ...); };
      if (!IsAscii(plain_pattern_) || holds("(*", "(?C", "\\x", "\\o", "\\N", "\\p", "\\P", "\\X"))
        return;
      if (options_.unicode_rules && holds("[:")) return;
      RegexOptions options = options_;
      options.bytes = true;
      try {
        ascii_code_ = CompileCode(plain_pattern_, options);
      } catch (const SyntaxError&) {
        return;
      }
      if (pcre2_jit_compile(ascii_code_.get(), PCRE2_JIT_COMPLETE) != 0) ascii_code_.reset();
      known_ascii_code_ = ascii_code_.get();
    });
    return ascii_code_.get();
  }

  // With a callout at each starting position, through which the budget can end a search. Null if
  // callouts make it too big.
  const pcre2_code* CodeWith(std::uint32_t flags, Callouts callouts) const {
    const std::lock_guard lock(mutex_);
    Code& kept = code_by_flags_[{flags, callouts}];
    if (kept != nullptr) return kept.get();
    try {
      kept = CompileCode(pattern_, options_, flags | PCRE2_USE_OFFSET_LIMIT, callouts);
    } catch (const SyntaxError&) {
      return nullptr;
    }
    pcre2_jit_compile(kept.get(), JitMode());
    return kept.get();
  }

  const std::string pattern_;
  const std::string plain_pattern_;
  const std::vector<std::string> patterns_;
  const RegexOptions options_;
  const Code code_;
  std::uint32_t group_count_ = 0;
  bool is_native_ = false;
  bool needs_valid_text_ = false;
  mutable std::once_flag has_ascii_code_;
  mutable Code ascii_code_;
  mutable std::atomic<const pcre2_code*> known_ascii_code_{nullptr};
  mutable std::atomic<std::size_t> bytes_before_filter_{0};
  mutable std::atomic<bool> filter_pays_{true};
  mutable std::once_flag has_filter_;
  mutable std::shared_ptr<const Matcher> filter_;  // For whole lines.
  mutable bool is_filter_loose_ = false;
  mutable std::once_flag has_span_tree_;
  mutable std::optional<Tree> span_tree_;
  mutable PerWorker<std::unique_ptr<SpanFinder>> finders_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::uint32_t, Callouts>, Code> code_by_flags_;
};

}  // namespace

std::shared_ptr<const Matcher> MakePerlMatcher(std::span<const std::string> patterns,
                                               const RegexOptions& options) {
  return std::make_shared<PerlMatcher>(patterns, options);
}

}  // namespace shunt::regex
