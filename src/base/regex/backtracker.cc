#include "base/regex/backtracker.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <utility>

#include "base/regex/words.h"
#include "base/tasks/budget.h"
#include "base/text/scan.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

using Op = Instruction::Op;

constexpr std::size_t kUnset = RegexSpan::kUnset;

// Something to return to when a path fails.
struct Frame {
  enum class Kind : std::uint8_t { kResume, kShorterRun, kRestoreSlot };

  Kind kind;
  std::uint32_t index;  // The instruction or the slot.
  std::size_t position;
  std::size_t floor = 0;  // Where the shortest run ends.
};

class Backtracker {
 public:
  Backtracker(const Program& program, const Query& query, std::size_t most_paths)
      : program_(program),
        options_(program.tree.options),
        query_(query),
        text_(query.text),
        slots_(program.slot_count, kUnset, &memory_),
        paths_left_(most_paths) {
    stack_.reserve(kFirstFrames);
  }

  std::optional<RegexSpan> Search() {
    const std::size_t last = program_.anchored ? 0 : text_.size();
    for (start_ = query_.from; start_ <= last && !gave_up(); start_ += StartStep()) {
      if (!program_.can_be_empty && !SkipToFirstByte(last)) break;
      Explore();
      if (best_.matched()) return best_;
    }
    return std::nullopt;
  }

  bool gave_up() const { return paths_left_ == 0; }

 private:
  static constexpr std::size_t kFirstFrames = 48;
  static constexpr std::size_t kStepsBetweenChecks = 1024;

  std::size_t StartStep() const {
    const bool by_bytes = options_.bytes || program_.tree.has_stray_bytes || start_ == text_.size();
    return by_bytes ? 1 : DecodeRune(text_.substr(start_)).size;
  }

  bool SkipToFirstByte(std::size_t last) {
    const std::size_t stop = std::min(last + 1, text_.size());
    std::size_t at = start_;
    while (at < stop && !program_.first_bytes[static_cast<unsigned char>(text_[at])]) ++at;
    start_ = at;
    return at < stop;
  }

  // Follows every path from `start_`. The slots are as before when the last one has failed.
  void Explore() {
    Follow(0, start_);
    while (!stack_.empty() && !gave_up() && !(best_.matched() && best_.end >= query_.far_enough)) {
      Frame& top = stack_.back();
      if (top.kind == Frame::Kind::kShorterRun) Shorten(top);
      const Frame frame = top;
      if (frame.kind != Frame::Kind::kShorterRun || frame.position == frame.floor)
        stack_.pop_back();
      if (frame.kind == Frame::Kind::kRestoreSlot) {
        slots_[frame.index] = frame.position;
      } else {
        Follow(frame.index, frame.position);
      }
    }
  }

  // Steps back to where a character starts, and to where the text that follows the run might.
  void Shorten(Frame& run) const {
    const Instruction* next = &program_.code[run.index];
    while (next->op == Op::kSave) ++next;
    const auto fits = [&](std::size_t at) {
      if (!options_.bytes && IsContinuation(text_[at])) return false;
      return next->op != Op::kText || CanStart(next->text, at);
    };
    std::size_t at = run.position - 1;
    while (at > run.floor && !fits(at)) --at;
    run.position = at;
  }

  // Runs one path until it fails or matches.
  void Follow(std::uint32_t next, std::size_t at) {
    Spend(1);
    --paths_left_;
    const Instruction* const code = program_.code.data();
    while (at != kUnset) {
      const Instruction& step = code[next++];
      switch (step.op) {
        case Op::kText: at = AfterText(step.text, at); break;
        case Op::kSet: at = AfterSet(step, at); break;
        case Op::kRun: at = AfterRun(step, next, at); break;
        case Op::kBackReference: at = AfterBackReference(step.index, at); break;
        case Op::kJump: next = step.target; break;
        case Op::kEdge:
          if (!Holds(step.edge, at)) return;
          break;
        case Op::kSplit:
          if (code[next].op == Op::kText && !CanStart(code[next].text, at)) {
            next = step.target;
            break;
          }
          if (WasVisited(step, at)) return;
          Push({Frame::Kind::kResume, step.target, at});
          break;
        case Op::kSave:
          Push({Frame::Kind::kRestoreSlot, step.index, std::exchange(slots_[step.index], at)});
          break;
        case Op::kLoop:
          // An empty turn would blank the groups. Only a back-reference could need that.
          if (slots_[step.index] == at && !program_.tree.has_back_references) return;
          if (slots_[step.index] != at) next = step.target;
          break;
        case Op::kFail: return;
        case Op::kMatch: return Record(at);
      }
    }
  }

  bool CanStart(std::string_view wanted, std::size_t at) const {
    if (at == text_.size()) return false;
    return (options_.ignore_case ? FoldAscii(text_[at]) : text_[at]) == wanted.front();
  }

  std::size_t AfterText(std::string_view wanted, std::size_t at) const {
    if (wanted.size() > text_.size() - at || !CanStart(wanted, at)) return kUnset;
    if (wanted.size() == 1) return at + 1;
    const bool same = options_.ignore_case
                          ? EqualsFolded(text_.data() + at, wanted.data(), wanted.size())
                          : text_.substr(at, wanted.size()) == wanted;
    return same ? at + wanted.size() : kUnset;
  }

  std::size_t AfterSet(const Instruction& step, std::size_t at) const {
    const std::size_t size = program_.tree.sets[step.index].Match(text_, at);
    return size == 0 ? kUnset : at + size;
  }

  std::size_t AfterRun(const Instruction& step, std::uint32_t next, std::size_t at) {
    if (WasVisited(step, at)) return kUnset;
    const CharSet& set = program_.tree.sets[step.index];
    const std::string_view text = text_;
    const bool bounded = step.most != kUnbounded;
    const bool marks = remembers_ && !bounded;
    std::size_t floor = at;
    std::size_t count = 0;
    while (!bounded || count < step.most) {
      const std::size_t size = set.Match(text, at);
      if (size == 0 || (marks && WasVisited(step, at + size))) break;
      at += size;
      if (++count == step.least) floor = at;
    }
    Spend(count);
    if (count < step.least) return kUnset;
    if (at > floor && step.gives_back) Push({Frame::Kind::kShorterRun, next, at, floor});
    return at;
  }

  std::size_t AfterBackReference(std::uint32_t group, std::size_t at) {
    const RegexSpan span = Group(group);
    if (!span.matched()) return kUnset;
    const std::string_view wanted = span.In(text_);
    const std::string_view found = text_.substr(at, wanted.size());
    Spend(found.size());
    const bool same =
        found == wanted || (options_.ignore_case && ToLower(found) == ToLower(wanted));
    return same ? at + found.size() : kUnset;
  }

  bool Holds(Edge edge, std::size_t at) const {
    const auto before = [&] { return IsWordBefore(text_, at, edge, options_); };
    const auto after = [&] { return IsWordAt(text_, at, edge, options_); };
    switch (edge) {
      case Edge::kTextStart: return at == 0;
      case Edge::kTextEnd: return at == text_.size();
      case Edge::kLineStart: return at == 0 || text_[at - 1] == '\n';
      case Edge::kLineEnd: return at == text_.size() || text_[at] == '\n';
      case Edge::kWordBoundary: return before() != after();
      case Edge::kNoWordBoundary: return before() == after();
      case Edge::kWordStart: return !before() && after();
      case Edge::kWordEnd: return before() && !after();
      case Edge::kNoWordBefore: return !before();
      case Edge::kNoWordAfter: return !after();
    }
    return false;
  }

  RegexSpan Group(std::size_t index) const {
    const RegexSpan span{slots_[2 * index], slots_[2 * index + 1]};
    return span.end == kUnset || span.begin > span.end ? RegexSpan{} : span;
  }

  // Of the paths that end in one place, the first gives the groups.
  void Record(std::size_t end) {
    if (best_.matched() && end <= best_.end) return;
    best_ = {start_, end};
    if (query_.groups == nullptr) return;
    std::vector<RegexSpan>& groups = *query_.groups;
    groups.resize(program_.tree.group_count + 1);
    groups.front() = best_;
    for (std::size_t index = 1; index < groups.size(); ++index) groups[index] = Group(index);
  }

  void Push(const Frame& frame) {
    if (stack_.size() == stack_.capacity()) charge_.Add(2 * stack_.size() * sizeof(Frame));
    stack_.push_back(frame);
  }

  // Most searches are too short to repay remembering where they have been.
  void Spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ < kStepsBetweenChecks) return;
    steps_ = 0;
    CheckBudget();
    if (remembers_ || program_.tree.has_back_references) return;
    remembers_ = ++checks_ > (start_ - query_.from) / 64 + program_.fork_count / 64;
    visited_from_ = start_;
  }

  bool WasVisited(const Instruction& fork, std::size_t at) {
    if (!remembers_) return false;
    const std::size_t bit = (at - visited_from_) * program_.fork_count + fork.fork;
    if (bit / 64 >= visited_.size()) {
      const std::size_t words = 2 * (bit / 64 + 1);
      charge_.Add((words - visited_.size()) * sizeof(std::uint64_t));
      visited_.resize(words);
    }
    std::uint64_t& word = visited_[bit / 64];
    const std::uint64_t mask = std::uint64_t{1} << bit % 64;
    return (std::exchange(word, word | mask) & mask) != 0;
  }

  const Program& program_;
  const RegexOptions& options_;
  const Query& query_;
  const std::string_view text_;

  std::array<std::byte, 2048> buffer_;  // A short search allocates nothing.
  std::pmr::monotonic_buffer_resource memory_{buffer_.data(), buffer_.size()};
  std::pmr::vector<std::size_t> slots_;
  std::pmr::vector<Frame> stack_{&memory_};
  MemoryCharge charge_;

  std::size_t paths_left_;
  std::size_t start_ = 0;
  RegexSpan best_;
  std::size_t steps_ = 0;
  std::size_t checks_ = 0;
  bool remembers_ = false;
  std::size_t visited_from_ = 0;
  std::vector<std::uint64_t> visited_;  // A bit for each fork at each position.
};

}  // namespace

std::optional<RegexSpan> Backtrack(const Program& program, const Query& query) {
  return Backtracker(program, query, SIZE_MAX).Search();
}

std::optional<std::optional<RegexSpan>> TryBacktrack(const Program& program, const Query& query,
                                                     std::size_t most_paths) {
  Backtracker backtracker(program, query, most_paths);
  const std::optional<RegexSpan> match = backtracker.Search();
  if (backtracker.gave_up()) return std::nullopt;
  return match;
}

std::size_t FollowStraight(const Program& program, std::string_view text, std::size_t at) {
  for (const Instruction* step = program.code.data(); step->op != Op::kMatch; ++step) {
    if (step->op == Op::kText) {
      if (step->text.size() > text.size() - at) return kUnset;
      for (const char wanted : step->text) {
        const char byte = text[at++];
        if ((program.tree.options.ignore_case ? FoldAscii(byte) : byte) != wanted) return kUnset;
      }
      continue;
    }
    const CharSet& set = program.tree.sets[step->index];
    const bool is_run = step->op == Op::kRun;
    std::uint32_t count = 0;
    for (std::size_t size = 0;
         count < (is_run ? step->most : 1) && (size = set.Match(text, at)) > 0; at += size)
      ++count;
    if (count < (is_run ? step->least : 1)) return kUnset;
  }
  return at;
}

}  // namespace shunt::regex
