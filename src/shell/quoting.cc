#include "shell/quoting.h"

#include <fmt/core.h>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt::shell {
namespace {

constexpr std::string_view kShellSyntax = " \t\n'\"\\|&;()<>!{}*[?]^$`";

std::string StartQuoted(std::string_view opening, std::string_view text) {
  // Its callers copy it once more.
  RequireMemory(2 * text.size());
  std::string quoted(opening);
  quoted.reserve(text.size() + 2);
  return quoted;
}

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
  RequireMemory(4 * text.size());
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
  return std::move(quoted) + '\'';
}

std::string SingleQuote(std::string_view text) {
  if (text == "'") return "\\'";
  std::string quoted = StartQuoted("'", text);
  for (const char c : text) {
    if (c == '\'') quoted += "'\\'";
    quoted += c;
  }
  return std::move(quoted) + '\'';
}

bool HasShellSyntax(std::string_view text) {
  return text.find_first_of(kShellSyntax) != std::string_view::npos || text.starts_with('#') ||
         text.starts_with('~') || text.contains("=~") || text.contains(":~");
}

std::string QuoteForTrace(std::string_view text) {
  if (text.empty() || HasShellSyntax(text)) return SingleQuote(text);
  return NeedsAnsiQuotes(text) ? AnsiQuote(text) : std::string(text);
}

std::string QuoteForReuse(std::string_view text) {
  return NeedsAnsiQuotes(text) ? AnsiQuote(text) : SingleQuote(text);
}

std::string QuoteForDeclare(std::string_view text) {
  if (NeedsAnsiQuotes(text)) return AnsiQuote(text);
  std::string quoted = StartQuoted("\"", text);
  for (const char c : text) {
    if (c == '"' || c == '$' || c == '`' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return std::move(quoted) + '"';
}

std::string QuoteForSet(std::string_view text) {
  if (NeedsAnsiQuotes(text)) return AnsiQuote(text);
  return HasShellSyntax(text) ? SingleQuote(text) : std::string(text);
}

std::string QuoteWithBackslashes(std::string_view text) {
  if (text.empty()) return "''";
  if (NeedsAnsiQuotes(text)) return AnsiQuote(text);
  std::string quoted = StartQuoted("", text);
  char previous = '=';  // A tilde expands at the start as well.
  for (const char c : text) {
    if (kShellSyntax.contains(c) || c == ',' || (c == '#' && quoted.empty()) ||
        (c == '~' && (previous == '=' || previous == ':'))) {
      quoted += '\\';
    }
    quoted += c;
    previous = c;
  }
  return quoted;
}

}  // namespace shunt::shell
