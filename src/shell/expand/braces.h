// Brace expansion, which works on a word's text, before any other expansion.
#pragma once

#include <string>
#include <vector>

#include "syntax/tree.h"

namespace shunt::shell {

// The text of each word that `word` stands for. Quotes and expansions are still in it.
std::vector<std::string> ExpandBraces(const syntax::Word& word);

}  // namespace shunt::shell
