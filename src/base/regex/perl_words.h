#pragma once

#include <string>
#include <string_view>

namespace shunt::regex {

// Spells out \w, \W, \b and \B in a kPerl pattern, so that a word is what Unicode says.
// PCRE2's own lacks the vowel signs of many scripts.
std::string WithUnicodeWords(std::string_view pattern);

}  // namespace shunt::regex
