#include "base/regex/alphabet.h"

#include "base/regex/words.h"
#include "base/tasks/budget.h"
#include "base/text/scan.h"
#include "base/text/text.h"

namespace shunt::regex {

template <typename Test>
void Alphabet::SplitBy(Test holds) {
  std::array<int, 512> renamed;
  renamed.fill(-1);
  column_count_ = 0;
  for (unsigned byte = 0; byte < columns_.size(); ++byte) {
    int& column = renamed[2 * columns_[byte] + (holds(byte) ? 1 : 0)];
    if (column < 0) column = static_cast<int>(column_count_++);
    columns_[byte] = column;
  }
}

Alphabet::Alphabet(const Tree& tree, const Nfa& nfa, HighBytes high_bytes)
    : tree_(&tree), has_word_edges_(nfa.has_word_edges) {
  std::array<bool, 256> is_named{};
  is_named['\n'] = true;
  for (const Nfa::Step& step : nfa.steps) {
    has_line_edges_ |= step.kind == Nfa::Step::Kind::kEdge &&
                       (step.edge == Edge::kLineStart || step.edge == Edge::kLineEnd);
    if (step.kind == Nfa::Step::Kind::kUnit)
      is_named[static_cast<unsigned char>(step.unit.front())] = true;
  }
  if (nfa.takes_characters) {
    SplitBy([](unsigned byte) { return byte >= 0x80; });
    std::fill(is_named.begin() + 0x80, is_named.end(), high_bytes == HighBytes::kEachItsOwn);
  }
  for (unsigned named = 0; named < is_named.size(); ++named) {
    if (!is_named[named]) continue;
    SplitBy([&](unsigned byte) {
      const auto text = static_cast<char>(byte);
      return (tree.options.ignore_case ? FoldAscii(text) : text) == static_cast<char>(named);
    });
  }
  for (const CharSet& set : tree.sets) {
    CheckBudget();
    SplitBy([&](unsigned byte) { return set.HasByte(byte); });
  }
  if (has_word_edges_)
    SplitBy([](unsigned byte) { return IsAlnum(static_cast<char>(byte)) || byte == '_'; });
}

Neighbour Alphabet::NeighbourAmongWords(std::string_view unit) const {
  const Rune rune = DecodeRune(unit);
  if (unit != "_" && !IsInClass(rune.code, WordClass(tree_->options))) return Neighbour::kOther;
  if (rune.valid) return Neighbour::kWord;
  return tree_->options.bytes ? Neighbour::kOther : Neighbour::kLatin1Letter;
}

bool Alphabet::Holds(Edge edge, Neighbour before, Neighbour after) const {
  using enum Neighbour;
  const auto is_word = [&](Neighbour neighbour) {
    return neighbour == kWord || (neighbour == kLatin1Letter && ReadsLatin1(edge, tree_->options));
  };
  switch (edge) {
    case Edge::kTextStart: return before == kNone;
    case Edge::kTextEnd: return after == kNone;
    case Edge::kLineStart:
      return before == kNone ||
             (before == kNewline && (after != kNone || tree_->has_line_after_last_newline));
    case Edge::kLineEnd: return after <= kNewline;
    case Edge::kWordBoundary: return is_word(before) != is_word(after);
    case Edge::kNoWordBoundary: return is_word(before) == is_word(after);
    case Edge::kWordStart: return !is_word(before) && is_word(after);
    case Edge::kWordEnd: return is_word(before) && !is_word(after);
    case Edge::kNoWordBefore: return !is_word(before);
    case Edge::kNoWordAfter: break;
  }
  return !is_word(after);
}

bool Alphabet::Takes(const Nfa::Step& step, std::string_view unit) const {
  if (step.kind == Nfa::Step::Kind::kSet) return tree_->sets[step.set].Match(unit, 0) > 0;
  if (step.kind != Nfa::Step::Kind::kUnit) return false;
  if (!tree_->options.ignore_case || unit.size() != 1) return step.unit == unit;
  return step.unit.size() == 1 && step.unit.front() == FoldAscii(unit.front());
}

}  // namespace shunt::regex
