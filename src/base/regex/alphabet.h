#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/regex/nfa.h"

namespace shunt::regex {

// What an edge needs to know of the unit on one side of it.
enum class Neighbour : std::uint8_t { kNone, kNewline, kWord, kLatin1Letter, kOther };

// How the steps of an NFA see the units of a text. It refers to the tree.
class Alphabet {
 public:
  // What becomes of the bytes beyond ASCII, if the NFA takes characters.
  enum class HighBytes : std::uint8_t { kEachItsOwn, kOneColumn };

  Alphabet() = default;
  Alphabet(const Tree& tree, const Nfa& nfa, HighBytes high_bytes);

  // Bytes that no step tells apart share a column.
  const std::array<std::uint8_t, 256>& columns() const { return columns_; }
  std::size_t column_count() const { return column_count_; }

  // `unit` is empty at either end of the text.
  Neighbour NeighbourOf(std::string_view unit) const {
    if (unit.empty()) return Neighbour::kNone;
    if (has_line_edges_ && unit.front() == '\n') return Neighbour::kNewline;
    return has_word_edges_ ? NeighbourAmongWords(unit) : Neighbour::kOther;
  }
  bool Holds(Edge edge, Neighbour before, Neighbour after) const;
  bool Takes(const Nfa::Step& step, std::string_view unit) const;

 private:
  Neighbour NeighbourAmongWords(std::string_view unit) const;
  template <typename Test>
  void SplitBy(Test holds);

  const Tree* tree_ = nullptr;
  bool has_line_edges_ = false;
  bool has_word_edges_ = false;
  std::array<std::uint8_t, 256> columns_{};
  std::size_t column_count_ = 1;
};

}  // namespace shunt::regex
