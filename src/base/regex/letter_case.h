#pragma once

#include <string>

#include "base/regex/tree.h"

// Which characters are the same when case is ignored.

namespace shunt::regex {

// No character beyond this has a case.
inline constexpr char32_t kLastCased = 0x1E943;

// `code` and all that it then matches, in ascending order.
std::u32string SameLetters(char32_t code, const RegexOptions& options);

// The engines fold a text by ASCII's rules, but s also matches ſ. This makes a set of each such
// letter in the tree's texts.
void SplitAtWideTwins(Tree& tree);

}  // namespace shunt::regex
