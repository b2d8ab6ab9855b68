#include "syntax/ansi_quotes.h"

#include <charconv>
#include <cstdint>
#include <optional>

#include "base/text/unicode.h"

namespace shunt::syntax {
namespace {

// Takes up to `most` digits from the front of `text`.
std::optional<uint32_t> TakeNumber(std::string_view& text, int base, size_t most) {
  const std::string_view digits = text.substr(0, most);
  uint32_t value = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), value, base).ptr;
  if (end == digits.begin()) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return value;
}

// `text` is what follows a backslash, and is not empty.
void DecodeEscape(std::string_view& text, std::string& out) {
  constexpr std::string_view kLetters = "abeEfnrtv\\'\"?";
  constexpr std::string_view kValues = "\a\b\033\033\f\n\r\t\v\\'\"?";
  if (const auto octal = TakeNumber(text, 8, 3)) {
    out += static_cast<char>(*octal);
    return;
  }
  const char letter = text.front();
  text.remove_prefix(1);
  const size_t hex_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (const size_t index = kLetters.find(letter); index != std::string_view::npos) {
    out += kValues[index];
  } else if (const auto code = TakeNumber(text, 16, hex_digits)) {
    letter == 'x' ? out.push_back(static_cast<char>(*code)) : AppendRune(out, *code);
  } else if (letter == 'c' && !text.empty()) {
    out += static_cast<char>(text.front() == '?' ? 0x7f : text.front() & 0x1f);
    text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
  } else {
    out += {'\\', letter};
  }
}

}  // namespace

std::string DecodeAnsiQuotes(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    c == '\\' && !text.empty() ? DecodeEscape(text, out) : out.push_back(c);
    if (out.back() == '\0') {
      out.pop_back();
      break;
    }
  }
  return out;
}

}  // namespace shunt::syntax
