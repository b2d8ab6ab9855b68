#pragma once

#include <optional>
#include <span>
#include <string>

namespace shunt::regex {

// A kExtended expression that matches every line that one of these kPerl ones does, and some more.
// None if they have an item that it does not know, or too little plain text to search for.
std::optional<std::string> Loosen(std::span<const std::string> patterns);

}  // namespace shunt::regex
