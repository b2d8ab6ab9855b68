#pragma once

#include <string>
#include <string_view>

#include "base/text/pattern.h"

namespace shunt::shell {

struct Shell;

// A loop that meets the same pattern again does not compile it again.
Pattern CompilePattern(Shell& shell, std::string_view text, PatternOptions options);
bool MatchesGlob(Shell& shell, std::string_view text, PatternOptions options,
                 std::string_view subject);

// Patterns work on characters. In the C locale, both the pattern and its subject therefore have
// each byte widened to a character first, and a result is narrowed again.
bool NeedsWidening(Shell& shell, std::string_view text);
std::string Widen(std::string_view bytes);
std::string Narrow(std::string_view text);

}  // namespace shunt::shell
