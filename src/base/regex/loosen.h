#pragma once

#include <optional>
#include <span>
#include <string>

namespace shunt::regex {

// A kExtended expression that matches every line that one of these kPerl ones does, and some more.
// None if they have an item that it does not know, or too little plain text to search for.
// If a match `spans_lines`, it is of every line on which one starts.
std::optional<std::string> Loosen(std::span<const std::string> patterns, bool spans_lines);

}  // namespace shunt::regex
