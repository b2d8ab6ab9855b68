#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace shunt::regex {

struct LoosePattern {
  std::string text;
  std::size_t lines_before = 0;
  bool follows_blanks = false;  // A match may start in the white space before that line.
};

// What a loose pattern is to match.
enum class LooseScope : std::uint8_t {
  kLine,       // Each line that holds a match.
  kFirstLine,  // Of a match that spans lines, the line that is `lines_before` below its start.
  kMatch,      // The match itself, without the text before it.
};

// A kExtended expression that does so for all these kPerl ones, and matches some more. None if they
// have an item that it does not know, or too little plain text to search for.
std::optional<LoosePattern> Loosen(std::span<const std::string> patterns, LooseScope scope);

}  // namespace shunt::regex
