// Brace expansion, which works on a word's text, before any other expansion.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/tree.h"

namespace shunt::shell {

// The text of each word that `word` stands for. Quotes and expansions are still in it.
std::vector<std::string> ExpandBraces(const syntax::Word& word);

// At least one number. Arithmetic on them wraps around.
struct NumberRange {
  // Drops the first. False if that was the only one.
  bool Advance() {
    first = static_cast<int64_t>(static_cast<uint64_t>(first) + step);
    return steps-- > 0;
  }

  int64_t first = 0;
  uint64_t step = 1;
  uint64_t steps = 0;
};

// None unless all of `text` is a range such as {1..9}, of numbers with no zeros in front.
std::optional<NumberRange> ParseNumberRange(std::string_view text);

}  // namespace shunt::shell
