#pragma once

// Finds the word that a mistyped one may have meant. Any thread may call these.

#include <string>
#include <string_view>
#include <vector>

namespace shunt {

// The candidate that the fewest typing mistakes, letter case aside, would turn into `word`; the
// first of equals. Empty if none is close enough to be what was meant.
std::string_view NearestWord(std::string_view word,
                             const std::vector<std::string_view>& candidates);

// The end of a message about an unknown `word`: "; did you mean 'mode'?" if a candidate is near,
// else "; expected one of: mode, mounts". Empty if there is no candidate.
std::string SuggestWord(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace shunt
