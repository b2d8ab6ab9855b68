#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/regex/program.h"

namespace shunt::regex {

struct Query {
  // A match that ends here or later ends the search.
  static constexpr std::size_t kAnyEnd = 0;

  std::string_view text;
  std::size_t from = 0;
  std::size_t far_enough = kAnyEnd;
  std::vector<RegexSpan>* groups = nullptr;
};

// The longest of the leftmost matches, found by trying every path. It does what RE2 and PCRE2
// cannot: POSIX's longest match together with back-references, word edges, the locale's classes and
// stray bytes. It checks the budget, and without back-references its time is linear in the text.
std::optional<RegexSpan> Backtrack(const Program& program, const Query& query);

// The same, but it gives up and returns nothing after `most_paths`.
std::optional<std::optional<RegexSpan>> TryBacktrack(const Program& program, const Query& query,
                                                     std::size_t most_paths);

// Where the match of a program that `is_straight` ends, if one starts at `at`. Else kUnset.
std::size_t FollowStraight(const Program& program, std::string_view text, std::size_t at);

}  // namespace shunt::regex
