#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/pattern.h"
#include "base/text/unicode.h"

// A parsed glob pattern. Only base/text/pattern.cc uses this.

namespace shunt::detail {

// Stray bytes get codes beyond Unicode's, so that they equal no character.
inline char32_t GlobCode(const Rune& rune) { return rune.valid ? rune.code : 0x110000 + rune.code; }

struct GlobBracket {
  bool Contains(const Rune& rune, bool ignore_case) const;

  bool negated = false;
  std::vector<std::pair<char32_t, char32_t>> ranges;
  std::vector<CharClass> classes;
};

struct GlobToken {
  enum class Kind : std::uint8_t { kCharacter, kAny, kStar, kBracket, kGroup };

  Kind kind;
  // The character (in lower case if case is ignored), or an index into `brackets` or `groups`.
  char32_t value = 0;
};

using GlobSequence = std::vector<GlobToken>;

struct GlobGroup {
  char kind;  // One of ?*+@!
  std::vector<GlobSequence> alternatives;
};

struct GlobProgram {
  GlobProgram(std::string_view text, const PatternOptions& pattern_options);

  PatternOptions options;
  std::vector<GlobBracket> brackets;
  std::vector<GlobGroup> groups;
  GlobSequence tokens;
};

// Whether `text` starts with an operator such as "+(".
inline bool StartsGlobGroup(std::string_view text) {
  return text.size() > 1 && text[1] == '(' && std::string_view("?*+@!").contains(text[0]);
}

}  // namespace shunt::detail
