#pragma once

// The styles of GNU's --quoting-style.

#include <cstdint>
#include <string>
#include <string_view>

namespace shunt::commands {

// How ls and stat show a name.
enum class QuotingStyle : std::uint8_t {
  kLiteral,
  kShell,
  kShellAlways,
  kShellEscape,
  kShellEscapeAlways,
  kC,
  kCMaybe,
  kEscape,
  kLocale,
};

QuotingStyle ParseQuotingStyle(std::string_view word);
std::string QuoteInStyle(std::string_view name, QuotingStyle style);
// With a question mark for each character that cannot be printed.
std::string HideControls(std::string_view name);
// With an octal escape for each byte of such a character.
std::string EscapeControls(std::string_view name);

}  // namespace shunt::commands
