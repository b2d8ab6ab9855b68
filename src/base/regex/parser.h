#pragma once

#include <span>
#include <string>

#include "base/regex/tree.h"

namespace shunt::regex {

// One tree for what any of `patterns` matches, in any syntax but kPerl. Throws SyntaxError.
Tree Parse(std::span<const std::string> patterns, const RegexOptions& options);

}  // namespace shunt::regex
