#pragma once

// The backslash escapes that sed and awk expand before they compile a regular expression. Any
// thread may call these.

#include <optional>
#include <string>
#include <string_view>

namespace shunt::regex {

// If `rest`, which follows a backslash, starts with one of sed's escapes for a byte, removes it.
std::optional<char> TakeSedEscape(std::string_view& rest);

// These put the bytes themselves in place of their escapes, before an expression is parsed.
std::string ExpandSedEscapes(std::string_view pattern);
std::string ExpandAwkEscapes(std::string_view pattern);

}  // namespace shunt::regex
