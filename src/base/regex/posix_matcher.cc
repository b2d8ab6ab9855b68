#include <atomic>
#include <mutex>

#include "base/regex/automaton.h"
#include "base/regex/backtracker.h"
#include "base/regex/dfa.h"
#include "base/regex/literals.h"
#include "base/regex/matcher.h"
#include "base/regex/parser.h"

namespace shunt::regex {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Its texts count twice, since the finders have copies.
std::size_t BytesOf(const Node& node) {
  CheckStack();
  std::size_t bytes = sizeof node + 2 * node.text.size();
  for (const Node& child : node.children) bytes += BytesOf(child);
  return bytes;
}

bool StartsWithRequired(const Node& root) {
  return root.kind == Node::Kind::kSequence && !root.children.empty() &&
         root.children.front().kind == Node::Kind::kText &&
         RequiredTexts(root) == std::vector{root.children.front().text};
}

// Uses the cheapest means that settles a question: a search for text that every match contains,
// then the DFA for whether there is one and RE2 for where, then the backtracker.
class PosixMatcher final : public Matcher {
 public:
  explicit PosixMatcher(Tree tree)
      : tree_(std::move(tree)),
        program_(tree_),
        required_(RequiredTexts(tree_.root), tree_.options.ignore_case),
        is_literal_(tree_.root.kind == Node::Kind::kText),
        is_only_texts_(!required_.empty() && IsOnlyTexts(tree_.root)),
        starts_with_required_(!tree_.has_stray_bytes && StartsWithRequired(tree_.root)) {
    for (std::string& text : FurtherTexts(tree_.root)) {
      further_.emplace_back(std::move(text), tree_.options.ignore_case);
    }
    ChargeFor(BytesOf(tree_.root) + tree_.sets.size() * sizeof(CharSet) +
              program_.code.size() * sizeof(Instruction));
  }

  bool Contains(std::string_view text) const override {
    for (const Finder& finder : further_) {
      if (finder.Find(text) == kNone) return false;
    }
    if (required_.Find(text) == kNone) return false;
    if (is_only_texts_) return true;
    if (const std::unique_lock lock = LockDfa(text.size())) {
      if (const std::optional<bool> answer = dfa_->Contains(text)) return *answer;
    }
    if (const Automaton* automaton = AutomatonFor(text.size())) {
      if (!automaton->Contains(text)) return false;
      if (automaton->IsTrueMatch(text)) return true;
    }
    return Backtrack(program_, {text}).has_value();
  }

  std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                  std::vector<RegexSpan>* groups) const override {
    const std::size_t hit = required_.Find(text, from);
    if (hit == kNone) return std::nullopt;
    if (is_literal_) return Whole({hit, hit + tree_.root.text.size()}, groups);
    if (starts_with_required_) from = hit;
    if (const CharSet* set = OnlySet()) return SearchSet(*set, text, from, groups);
    Query query{text, from, text.size(), groups};
    if (text.size() - from <= kShortText) {
      if (const auto quick = TryBacktrack(program_, query, kQuickPaths)) return *quick;
    }
    if (const Automaton* automaton = AutomatonFor(text.size() - from)) {
      const std::optional<RegexSpan> match = automaton->Search(text, from);
      if (!match) return std::nullopt;
      query.from = match->begin;
      if (automaton->IsTrueMatch(match->In(text))) {
        if (groups == nullptr || tree_.group_count == 0) return Whole(*match, groups);
        query.far_enough = match->end;
      }
    }
    return Backtrack(program_, query);
  }

  // The search for required text pays only while it skips most lines, so that is measured.
  std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                        std::vector<RegexSpan>& found) const override {
    constexpr std::size_t kSample = 16;
    constexpr std::size_t kLeastSkip = 256;
    constexpr std::size_t kWindow = 128 << 10;
    if (delimiter != '\n' || tree_.options.newlines != RegexNewlines::kLines || !CanHaveDfa())
      return Matcher::FindLines(lines, from, delimiter, found);
    lines = lines.substr(0, std::min(lines.find('\n', from + kWindow), lines.size() - 1) + 1);
    for (std::size_t start = from, hits = 1; !required_.empty(); ++hits) {
      const std::size_t hit = required_.Find(lines, from);
      if (hit == kNone) return lines.size();
      const RegexSpan line{from + (FindLastByte(lines.substr(from, hit - from), '\n') + 1),
                           std::min(lines.find('\n', hit), lines.size())};
      if (is_only_texts_ || Contains(line.In(lines))) found.push_back(line);
      from = line.end + 1;
      if (from >= lines.size()) return lines.size();
      if (!is_only_texts_ && hits >= kSample && from - start < hits * kLeastSkip) break;
    }
    if (const std::unique_lock lock = LockDfa(lines.size() - from)) {
      if (dfa_->FindLines(lines, from, found)) return lines.size();
    }
    return Matcher::FindLines(lines, from, delimiter, found);
  }

  std::size_t group_count() const override { return tree_.group_count; }
  std::span<const std::string> warnings() const override { return tree_.warnings; }

 private:
  // The backtracker gets through this many bytes in the time that RE2 takes to start.
  static constexpr std::size_t kBytesBeforeAutomaton = 4096;

  // On a line, it can also try a few paths in the time of one call to RE2.
  static constexpr std::size_t kShortText = 256;
  static constexpr std::size_t kQuickPaths = 16;

  // The set of an expression such as [0-9] or [0-9]+, or null.
  const CharSet* OnlySet() const {
    const Node& root = tree_.root;
    const bool is_run =
        root.kind == Node::Kind::kRepeat && root.least == 1 && root.most == kUnbounded;
    const Node& node = is_run ? root.children.front() : root;
    return node.kind == Node::Kind::kSet ? &tree_.sets[node.index] : nullptr;
  }

  std::optional<RegexSpan> SearchSet(const CharSet& set, std::string_view text, std::size_t from,
                                     std::vector<RegexSpan>* groups) const {
    std::size_t size = 0;
    while (from < text.size() && (size = set.Match(text, from)) == 0) ++from;
    if (size == 0) return std::nullopt;
    std::size_t end = from + size;
    while (tree_.root.kind == Node::Kind::kRepeat && (size = set.Match(text, end)) > 0) end += size;
    return Whole({from, end}, groups);
  }

  static RegexSpan Whole(RegexSpan match, std::vector<RegexSpan>* groups) {
    if (groups != nullptr) groups->assign(1, match);
    return match;
  }

  std::size_t FindCandidate(std::string_view lines, std::size_t from, char delimiter,
                            bool& is_certain) const override {
    const bool within_lines = delimiter == '\n' && tree_.options.newlines == RegexNewlines::kLines;
    if (!required_.empty()) {
      is_certain = is_only_texts_ && within_lines;
      return required_.Find(lines, from);
    }
    if (!within_lines) return from;
    // RE2 gets a window of lines at a time, so that the budget is checked in between.
    constexpr std::size_t kWindow = 32 << 10;
    const std::string_view window = lines.substr(0, lines.find('\n', from + kWindow));
    const Automaton* automaton = AutomatonFor(window.size() - from);
    if (automaton == nullptr) return from;
    const std::optional<RegexSpan> match = automaton->Search(window, from);
    if (!match) return window.size() == lines.size() ? kNone : window.size();
    is_certain = automaton->IsTrueMatch(match->In(window));
    return match->begin;
  }

  bool CanHaveDfa() const { return !lacks_dfa_.load(std::memory_order_relaxed); }

  // It holds nothing if there is none yet, none any more, or another thread is using it.
  std::unique_lock<std::mutex> LockDfa(std::size_t size) const {
    if (!CanHaveDfa()) return {};
    std::unique_lock lock(dfa_mutex_, std::try_to_lock);
    if (!lock || (!dfa_ && (bytes_before_dfa_ += size + 1) < kBytesBeforeAutomaton)) return {};
    if (!dfa_) dfa_ = std::make_unique<Dfa>(tree_);
    if (dfa_->is_usable()) return lock;
    lacks_dfa_ = true;
    return {};
  }

  const Automaton* AutomatonFor(std::size_t size) const {
    if (!has_automaton_.load(std::memory_order_acquire)) {
      if ((bytes_searched_ += size + 1) < kBytesBeforeAutomaton) return nullptr;
      const std::lock_guard lock(mutex_);
      if (!automaton_) automaton_.emplace(tree_);
      has_automaton_.store(true, std::memory_order_release);
    }
    return automaton_->CanSearch(size) ? &*automaton_ : nullptr;
  }

  const Tree tree_;
  const Program program_;
  const TextsFinder required_;
  std::vector<Finder> further_;
  const bool is_literal_;
  const bool is_only_texts_;
  const bool starts_with_required_;

  mutable std::atomic<std::size_t> bytes_searched_{0};
  mutable std::atomic<bool> has_automaton_{false};
  mutable std::mutex mutex_;
  mutable std::optional<Automaton> automaton_;

  mutable std::atomic<bool> lacks_dfa_{tree_.has_back_references};
  mutable std::mutex dfa_mutex_;
  mutable std::size_t bytes_before_dfa_ = 0;
  mutable std::unique_ptr<Dfa> dfa_;
};

}  // namespace

std::shared_ptr<const Matcher> MakePosixMatcher(std::span<const std::string> patterns,
                                                const RegexOptions& options) {
  return std::make_shared<PosixMatcher>(Parse(patterns, options));
}

}  // namespace shunt::regex
