// The ways in which bash quotes text so that it can be read again.
#pragma once

#include <string>
#include <string_view>

namespace shunt::shell {

// Whether `text` holds a character that is not printable, which only $'...' can show.
bool NeedsAnsiQuotes(std::string_view text);
// $'a\nb'
std::string AnsiQuote(std::string_view text);
// 'it'\''s', always: alias and trap.
std::string SingleQuote(std::string_view text);
// Whether `text` holds a character that means something to the shell.
bool HasShellSyntax(std::string_view text);
// Bare if that is safe, else in single quotes or $'...': `set -x`.
std::string QuoteForTrace(std::string_view text);
// Always in single quotes or $'...': ${x@Q}.
std::string QuoteForReuse(std::string_view text);
// Always in double quotes or $'...': `declare -p`.
std::string QuoteForDeclare(std::string_view text);
// Bare if that is safe, else in single quotes or $'...'; nothing for nothing: `set`.
std::string QuoteForSet(std::string_view text);
// With backslashes, or in $'...': `printf %q`.
std::string QuoteWithBackslashes(std::string_view text);

}  // namespace shunt::shell
