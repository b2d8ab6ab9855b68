#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/regex/tree.h"

namespace shunt::regex {

struct Instruction {
  enum class Op : std::uint8_t {
    kText,
    kSet,
    kRun,  // As many of a set as there are, within bounds, then ever fewer.
    kEdge,
    kSplit,  // Goes on, and later from `target`.
    kJump,
    kSave,  // Stores the position in the slot `index`.
    kLoop,  // Goes to `target` if the position has moved since the slot `index` was stored.
    kBackReference,
    kFail,
    kMatch,
  };

  Op op;
  Edge edge = Edge::kTextStart;
  bool gives_back = true;   // Whether a shorter kRun could lead anywhere.
  std::uint32_t index = 0;  // Of the set, the slot or the group.
  std::uint32_t target = 0;
  std::uint32_t fork = 0;  // Numbers the kSplit and kRun instructions.
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  std::string_view text;
};

// A tree laid out for the backtracker. It refers to the tree.
struct Program {
  // Throws SyntaxError if it is too big.
  explicit Program(const Tree& source);

  const Tree& tree;
  std::vector<Instruction> code;
  std::uint32_t fork_count = 0;
  std::uint32_t slot_count = 0;         // Two for each group, and then one for each loop.
  std::array<bool, 256> first_bytes{};  // With which a match can start.
  bool can_be_empty = false;
  bool is_straight = false;  // From each start there is only one path.
  bool anchored = false;     // A match can only start where the text does.
};

}  // namespace shunt::regex
