#pragma once

#include <optional>
#include <span>
#include <string>

namespace shunt::regex {

struct LoosePattern {
  std::string text;
  std::size_t lines_before = 0;
  bool follows_blanks = false;  // A match may start in the white space before that line.
};

// A kExtended expression that matches every line that one of these kPerl ones does, and some more.
// None if they have an item that it does not know, or too little plain text to search for.
// If a match `spans_lines`, it is of every line that is `lines_before` below the start of one.
std::optional<LoosePattern> Loosen(std::span<const std::string> patterns, bool spans_lines);

}  // namespace shunt::regex
