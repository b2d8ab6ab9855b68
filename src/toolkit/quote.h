#pragma once

#include <string>
#include <string_view>

// The ways in which GNU's messages quote text.

namespace shunt {

// For the shell, always: cannot remove 'a'.
std::string QuoteName(std::string_view name);
// For the shell, if it needs it: printf %q.
std::string QuoteForShell(std::string_view name);
// For the shell, if it needs it or holds a colon: cat: a: No such file or directory.
std::string QuoteIfNeeded(std::string_view name);
// With typographic marks: invalid number of lines: ‘a’.
std::string QuoteValue(std::string_view value);

}  // namespace shunt
