// The classes of characters that the shell's grammar tells apart.
#pragma once

#include "base/text/text.h"

namespace shunt::syntax {

constexpr bool IsNameStart(char c) { return IsAlpha(c) || c == '_'; }
constexpr bool IsNameCharacter(char c) { return IsNameStart(c) || IsDigit(c); }

// Whether `c` ends an unquoted word.
constexpr bool IsMetacharacter(char c) {
  return IsBlank(c) || c == '\n' || c == ';' || c == '&' || c == '|' || c == '(' || c == ')' ||
         c == '<' || c == '>';
}

constexpr bool IsSpecialParameter(char c) {
  return c == '@' || c == '*' || c == '#' || c == '?' || c == '-' || c == '$' || c == '!';
}

}  // namespace shunt::syntax
