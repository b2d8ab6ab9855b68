#pragma once

#include <string_view>

#include "base/regex/tree.h"

namespace shunt::regex {

// Removes the next character from `rest`, which is not empty. A lone byte is not `valid`.
Rune TakeRune(std::string_view& rest, const RegexOptions& options);

// Parses what follows a '[', and removes it from `rest`. Throws SyntaxError.
CharSet TakeBracket(std::string_view& rest, const RegexOptions& options);

}  // namespace shunt::regex
