#pragma once

#include <string_view>

#include "base/regex/tree.h"

namespace shunt::regex {

// The longest text that is known to be part of every match. It may be empty.
std::string_view RequiredText(const Node& node);

// Turns the plain texts of a choice into a trie, so that thousands cost little more than one.
void SharePrefixes(Node& choice, bool bytes);

}  // namespace shunt::regex
