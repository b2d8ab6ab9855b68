#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/regex/tree.h"

namespace shunt::regex {

// A tree as a graph whose steps each take one unit: a byte, or with `takes_characters` a character.
// It refers to the tree.
struct Nfa {
  struct Step {
    enum class Kind : std::uint8_t { kUnit, kSet, kEdge, kFork, kMatch };

    Kind kind;
    Edge edge = Edge::kTextStart;
    std::uint32_t set = 0;
    std::string_view unit;
    std::vector<std::uint32_t> next;  // The preferred one first.
  };

  // None if the tree has back-references or stray bytes, or would give too many steps.
  static std::optional<Nfa> Of(const Tree& tree);
  // For a sequence of the tree's nodes, read from its end.
  static std::optional<Nfa> Backwards(const Tree& tree, std::span<const Node* const> items);

  std::vector<Step> steps;
  std::uint32_t start = 0;
  bool is_backwards = false;
  bool has_word_edges = false;
  bool takes_characters = false;
};

}  // namespace shunt::regex
