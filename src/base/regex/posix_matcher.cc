#include <atomic>
#include <mutex>

#include "base/regex/automaton.h"
#include "base/regex/backtracker.h"
#include "base/regex/dfa.h"
#include "base/regex/literals.h"
#include "base/regex/matcher.h"
#include "base/regex/per_worker.h"
#include "base/regex/shapes.h"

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

bool StartsWith(const Node& root, const std::vector<std::string>& texts) {
  return root.kind == Node::Kind::kSequence && !root.children.empty() &&
         root.children.front().kind == Node::Kind::kText &&
         texts == std::vector{root.children.front().text};
}

// The `text` of an expression such as ^text..., or none.
std::string_view AnchoredStart(const Tree& tree) {
  const std::vector<Node>& items = tree.root.children;
  const bool has_one = tree.root.kind == Node::Kind::kSequence && items.size() >= 2 &&
                       items[0].kind == Node::Kind::kEdge && items[0].edge == Edge::kTextStart &&
                       items[1].kind == Node::Kind::kText && !tree.options.ignore_case;
  return has_one ? items[1].text : std::string_view();
}

// Uses the cheapest means that settles a question: a search for text that every match contains,
// then the DFA for whether there is one and RE2 for where, then the backtracker.
class PosixMatcher final : public Matcher {
 public:
  PosixMatcher(Tree tree, const std::vector<std::string>& required)
      : tree_(std::move(tree)),
        program_(tree_),
        required_(required, tree_.options.ignore_case),
        is_literal_(tree_.root.kind == Node::Kind::kText),
        is_only_texts_(!required_.empty() && IsOnlyTexts(tree_.root)),
        starts_with_required_(!tree_.has_stray_bytes && StartsWith(tree_.root, required)) {
    for (std::string& text : FurtherTexts(tree_.root, required)) {
      further_.emplace_back(std::move(text), tree_.options.ignore_case);
    }
    ChargeFor(BytesOf(tree_.root) + tree_.sets.size() * sizeof(CharSet) +
              program_.code.size() * sizeof(Instruction));
  }

  bool Contains(std::string_view text) const override {
    return is_only_texts_ ? required_.Find(text) != kNone : ContainsMoreThanText(text);
  }

  std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                  std::vector<RegexSpan>* groups) const override {
    if (!anchored_start_.empty() && (from > 0 || !text.starts_with(anchored_start_)))
      return std::nullopt;
    const std::size_t hit = required_.Find(text, from);
    if (hit == kNone) return std::nullopt;
    if (is_literal_) return Whole({hit, hit + tree_.root.text.size()}, groups);
    if (starts_with_required_) from = hit;
    if (const CharSet* set = OnlySet()) return SearchSet(*set, text, from, groups);
    if (program_.is_straight && !tree_.has_stray_bytes && text.size() - from <= kShortText)
      return SearchStraight(text, from, groups);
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

  std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                        std::vector<RegexSpan>& found) const override {
    constexpr std::size_t kWindow = 128 << 10;
    const std::size_t end = std::min(lines.find('\n', from + kWindow), lines.size() - 1) + 1;
    if (delimiter != '\n' || tree_.options.newlines != RegexNewlines::kLines ||
        end - from > 4 * kWindow)
      return Matcher::FindLines(lines, from, delimiter, found);
    lines = lines.substr(0, end);
    const Filter* const filter = FilterFor(lines.substr(from));
    if (filter == nullptr) return Matcher::FindLines(lines, from, delimiter, found);
    const DfaLock dfa = filter->is_proof ? DfaLock() : LockDfa(lines.size() - from);
    if (filter->finder) from = FindFiltered(*filter, dfa.dfa, lines, from, found);
    if (from == end || (dfa.dfa != nullptr && dfa.dfa->FindLines(lines, from, found))) return end;
    return Matcher::FindLines(lines, from, delimiter, found);
  }

  std::size_t group_count() const override { return tree_.group_count; }
  std::span<const std::string> warnings() const override { return tree_.warnings; }

 private:
  struct Filter {
    std::optional<ShapeFinder> finder;
    bool starts_match = false;  // These two are those of its Clue.
    bool is_proof = false;
  };

  struct OwnDfa {
    std::size_t bytes_seen = 0;
    std::unique_ptr<Dfa> dfa;
  };
  struct DfaLock {
    PerWorker<OwnDfa>::Lock taken;
    Dfa* dfa = nullptr;
  };

  // The backtracker gets through this many bytes in the time that RE2 takes to start.
  static constexpr std::size_t kBytesBeforeAutomaton = 4096;

  // On a line, it can also try a few paths in the time of one call to RE2.
  static constexpr std::size_t kShortText = 256;
  static constexpr std::size_t kQuickPaths = 16;

  [[gnu::noinline]] bool ContainsMoreThanText(std::string_view text) const {
    if (!text.starts_with(anchored_start_)) return false;
    for (const Finder& finder : further_) {
      if (finder.Find(text) == kNone) return false;
    }
    const std::size_t hit = required_.Find(text);
    if (hit == kNone) return false;
    if (starts_with_required_) text.remove_prefix(hit);
    if (const DfaLock lock = LockDfa(text.size()); lock.dfa != nullptr) {
      if (const std::optional<bool> answer = lock.dfa->Contains(text)) return *answer;
    }
    if (const Automaton* automaton = AutomatonFor(text.size())) {
      if (!automaton->Contains(text)) return false;
      if (automaton->IsTrueMatch(text)) return true;
    }
    return Backtrack(program_, {text}).has_value();
  }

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

  std::optional<RegexSpan> SearchStraight(std::string_view text, std::size_t from,
                                          std::vector<RegexSpan>* groups) const {
    for (; from <= text.size(); ++from) {
      if (!program_.can_be_empty &&
          (from == text.size() || !program_.first_bytes[static_cast<unsigned char>(text[from])]))
        continue;
      const std::size_t end = FollowStraight(program_, text, from);
      if (end != RegexSpan::kUnset) return Whole({from, end}, groups);
    }
    return std::nullopt;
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

  // Null until enough text has been seen for choosing one to pay.
  const Filter* FilterFor(std::string_view text) const {
    constexpr std::size_t kBytesBeforeFilter = 48 << 10;
    constexpr std::size_t kLeastSample = 4 << 10;
    constexpr std::size_t kSample = 16 << 10;
    if (has_filter_.load(std::memory_order_acquire)) return &filter_;
    if ((bytes_before_filter_ += text.size()) < kBytesBeforeFilter ||
        (text.size() < kLeastSample && bytes_before_filter_ < 16 * kBytesBeforeFilter))
      return nullptr;
    const std::lock_guard lock(mutex_);
    if (has_filter_) return &filter_;
    const std::string_view sample = text.substr(0, kSample);
    // With more candidates than this, the DFA is faster.
    std::size_t fewest = sample.size() / 16 + 1;
    for (const Clue& clue : FindClues(tree_)) {
      ShapeFinder finder(clue.shapes, sample);
      if (finder.sampled_candidates() >= fewest) continue;
      fewest = finder.sampled_candidates();
      filter_ = {std::move(finder), clue.starts_match, clue.is_proof};
    }
    has_filter_.store(true, std::memory_order_release);
    return &filter_;
  }

  // The filter pays only while it leaves little to check, which the first lines tell. Returns where
  // it has stopped.
  std::size_t FindFiltered(const Filter& filter, Dfa* dfa, std::string_view lines, std::size_t from,
                           std::vector<RegexSpan>& found) const {
    constexpr std::size_t kFirstPart = 4 << 10;
    thread_local std::vector<ShapeFinder::Hit> hits;
    for (std::size_t part = kFirstPart; from < lines.size(); part *= 4) {
      const std::size_t end = std::min(lines.find('\n', from + part), lines.size() - 1) + 1;
      hits.clear();
      filter.finder->FindLines(lines.substr(0, end), from, hits);
      std::size_t checked = 0;
      for (const ShapeFinder::Hit& hit : hits) {
        if (!filter.is_proof) {
          const RegexSpan rest{filter.starts_match ? hit.at : hit.begin, hit.end};
          const std::optional<bool> answer =
              dfa != nullptr && dfa->is_usable() ? dfa->Contains(rest.In(lines)) : std::nullopt;
          checked += rest.size();
          if (!(answer ? *answer : Contains(rest.In(lines)))) continue;
        }
        found.push_back({hit.begin, hit.end});
      }
      const bool pays = 3 * checked < end - std::exchange(from, end);
      if (!pays && dfa != nullptr && dfa->is_usable()) break;
    }
    return from;
  }

  // It holds nothing if there is none yet, none any more, or another thread is using it.
  DfaLock LockDfa(std::size_t size) const {
    if (lacks_dfa_.load(std::memory_order_relaxed)) return {};
    DfaLock lock{dfas_.TryLock()};
    if (lock.taken == nullptr) return {};
    OwnDfa& own = *lock.taken;
    if (!own.dfa && (own.bytes_seen += size + 1) < kBytesBeforeAutomaton) return {};
    if (!own.dfa) own.dfa = std::make_unique<Dfa>(tree_);
    if (own.dfa->is_usable()) {
      lock.dfa = own.dfa.get();
    } else {
      lacks_dfa_ = true;
    }
    return lock;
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
  const std::string_view anchored_start_ = AnchoredStart(tree_);

  mutable std::atomic<std::size_t> bytes_searched_{0};
  mutable std::atomic<bool> has_automaton_{false};
  mutable std::mutex mutex_;
  mutable std::optional<Automaton> automaton_;

  mutable std::atomic<bool> lacks_dfa_{tree_.has_back_references};
  mutable PerWorker<OwnDfa> dfas_;

  mutable std::atomic<std::size_t> bytes_before_filter_{0};
  mutable std::atomic<bool> has_filter_{false};
  mutable Filter filter_;
};

}  // namespace

std::shared_ptr<const Matcher> MakePosixMatcher(Tree tree) {
  const std::vector<std::string> required = RequiredTexts(tree.root);
  return std::make_shared<PosixMatcher>(std::move(tree), required);
}

}  // namespace shunt::regex
