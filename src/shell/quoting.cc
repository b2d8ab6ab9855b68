#include "shell/quoting.h"

#include <fmt/core.h>

#include "base/unicode.h"

namespace shunt::shell {
namespace {

bool IsPrintable(const Rune& rune) { return rune.valid && IsInClass(rune.code, CharClass::kPrint); }

}  // namespace

bool NeedsAnsiQuotes(std::string_view text) {
  while (!text.empty()) {
    const Rune rune = DecodeRune(text);
    if (!IsPrintable(rune)) return true;
    text.remove_prefix(rune.size);
  }
  return false;
}

std::string AnsiQuote(std::string_view text) {
  constexpr std::string_view kEscaped = "\a\b\033\f\n\r\t\v\\'";
  constexpr std::string_view kLetters = "abEfnrtv\\'";
  std::string quoted = "$'";
  while (!text.empty()) {
    const Rune rune = DecodeRune(text);
    const std::string_view bytes = text.substr(0, rune.size);
    if (const size_t index = kEscaped.find(bytes.front()); index != std::string_view::npos) {
      quoted += {'\\', kLetters[index]};
    } else if (IsPrintable(rune)) {
      quoted += bytes;
    } else {
      for (const unsigned char byte : bytes) quoted += fmt::format("\\{:03o}", byte);
    }
    text.remove_prefix(rune.size);
  }
  return quoted + '\'';
}

std::string SingleQuote(std::string_view text) {
  if (text == "'") return "\\'";
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'') quoted += "'\\'";
    quoted += c;
  }
  return quoted + '\'';
}

bool HasShellSyntax(std::string_view text) {
  return text.find_first_of(" \t\n'\"\\|&;()<>!{}*[?]^$`") != std::string_view::npos ||
         text.starts_with('#') || text.starts_with('~') || text.contains("=~") ||
         text.contains(":~");
}

std::string QuoteForTrace(std::string_view text) {
  if (text.empty() || HasShellSyntax(text)) return SingleQuote(text);
  return NeedsAnsiQuotes(text) ? AnsiQuote(text) : std::string(text);
}

}  // namespace shunt::shell
