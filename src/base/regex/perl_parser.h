#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/regex/tree.h"

namespace shunt::regex {

// What a tree is to tell.
enum class Question : std::uint8_t {
  kWhichLines,  // For RegexNewlines::kLines.
  kWhere,       // It keeps the order of the branches.
};

// A tree without groups for kPerl `patterns` that PCRE2 has accepted. What no automaton can do,
// such as looking around, makes it loose. None if they have an item that it does not know.
std::optional<Tree> ParsePerl(std::span<const std::string> patterns, RegexOptions options,
                              Question question);

}  // namespace shunt::regex
