#include "toolkit/escapes.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "base/tasks/budget.h"
#include "base/text/unicode.h"

namespace shunt {
namespace {

using Place = EscapeRules::Place;

std::optional<std::uint32_t> TakeDigits(std::string_view& text, int base, std::size_t most) {
  const std::string_view digits = text.substr(0, most);
  std::uint32_t value = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), value, base).ptr;
  if (end == digits.begin()) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return value;
}

std::optional<char> FindSimpleEscape(char letter, EscapeRules rules) {
  constexpr std::string_view kLetters = "abefnrtv\\";
  constexpr std::string_view kValues = "\a\b\033\f\n\r\t\v\\";
  if (const std::size_t index = kLetters.find(letter); index != std::string_view::npos) {
    return kValues[index];
  }
  if (rules.dialect == Dialect::kGnu) {
    if (letter == '"' && rules.place != Place::kEcho) return letter;
    return std::nullopt;
  }
  if (letter == 'E') return '\033';
  if (rules.place == Place::kFormat && std::string_view("'\"?").contains(letter)) return letter;
  return std::nullopt;
}

std::optional<std::uint32_t> TakeOctal(std::string_view& rest, EscapeRules rules) {
  const bool zero_first = rest.front() == '0';
  if (!zero_first && rules.dialect == Dialect::kBash && rules.place == Place::kEcho) return {};
  return TakeDigits(rest, 8, zero_first && rules.place != Place::kFormat ? 4 : 3);
}

// bash goes on with UTF-8's pattern beyond the last code point, up to 31 bits.
void AppendCode(std::string& bytes, std::uint32_t code) {
  if (code <= 0x10ffff) return AppendRune(bytes, code);
  if (code > 0x7fffffff) return;
  int trailing = code < 0x200000 ? 3 : code < 0x4000000 ? 4 : 5;
  bytes += static_cast<char>((0xff80U >> trailing) | (code >> (6 * trailing)));
  while (trailing-- > 0) bytes += static_cast<char>(0x80 | ((code >> (6 * trailing)) & 0x3f));
}

void DecodeStrictHex(char letter, std::size_t digits, std::string_view& rest, Decoded& decoded) {
  const std::size_t before = rest.size();
  const std::optional<std::uint32_t> code = TakeDigits(rest, 16, digits);
  if (!code || (letter != 'x' && before - rest.size() != digits)) {
    decoded.problem = "missing hexadecimal number in escape";
  } else if (letter == 'x') {
    decoded.bytes += static_cast<char>(*code);
  } else if ((*code < 0xa0 && *code != '$' && *code != '@' && *code != '`') ||
             (*code >= 0xd800 && *code <= 0xdfff)) {
    decoded.problem =
        fmt::format("invalid universal character name \\{}{:0{}x}", letter, *code, digits);
  } else if (*code > 0x10ffff) {
    decoded.bytes += fmt::format("\\U{:08X}", *code);
  } else {
    AppendRune(decoded.bytes, *code);
  }
}

// `letter` is x, u or U.
void DecodeHex(char letter, std::string_view& rest, EscapeRules rules, Decoded& decoded) {
  const std::size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
  if (rules.dialect == Dialect::kGnu && rules.place != Place::kEcho) {
    return DecodeStrictHex(letter, digits, rest, decoded);
  }
  const bool known = letter == 'x' || rules.dialect == Dialect::kBash;
  if (const auto code = known ? TakeDigits(rest, 16, digits) : std::nullopt) {
    if (letter != 'x' && rules.only_ascii && *code > 0x7f) {
      decoded.bytes +=
          *code > 0xffff ? fmt::format("\\U{:08X}", *code) : fmt::format("\\u{:04X}", *code);
      return;
    }
    if (letter != 'x') return AppendCode(decoded.bytes, *code);
    decoded.bytes += static_cast<char>(*code);
    return;
  }
  decoded.bytes += {'\\', letter};
  if (rules.place == Place::kEcho) return;
  decoded.problem =
      fmt::format("missing {} digit for \\{}", letter == 'x' ? "hex" : "unicode", letter);
}

}  // namespace

void DecodeEscape(std::string_view& rest, EscapeRules rules, Decoded& decoded) {
  if (rest.empty()) {
    decoded.bytes += '\\';
    return;
  }
  if (const std::optional<std::uint32_t> code = TakeOctal(rest, rules)) {
    decoded.bytes += static_cast<char>(*code);
    return;
  }
  const char letter = rest.front();
  const bool in_bash_format = rules.dialect == Dialect::kBash && rules.place == Place::kFormat;
  if (const std::optional<char> byte = FindSimpleEscape(letter, rules)) {
    decoded.bytes += *byte;
  } else if (letter == 'x' || letter == 'u' || letter == 'U') {
    rest.remove_prefix(1);
    return DecodeHex(letter, rest, rules, decoded);
  } else if (in_bash_format) {
    decoded.bytes += '\\';  // What follows keeps its meaning, as in \%s.
    return;
  } else if (letter == 'c') {
    decoded.stopped = true;
  } else {
    decoded.bytes += {'\\', letter};
  }
  rest.remove_prefix(1);
}

Decoded DecodeEscapes(std::string_view text, EscapeRules rules) {
  Decoded decoded;
  while (!decoded.stopped && (decoded.problem.empty() || rules.dialect == Dialect::kBash)) {
    CheckBudget();
    const std::size_t backslash = text.find('\\');
    decoded.bytes += text.substr(0, backslash);
    if (backslash == std::string_view::npos) break;
    text.remove_prefix(backslash + 1);
    DecodeEscape(text, rules, decoded);
  }
  return decoded;
}

}  // namespace shunt
