#include "base/regex/escapes.h"

#include <charconv>

#include "base/text/text.h"

namespace shunt::regex {
namespace {

// Takes up to `most` digits, which follow `skip` other characters.
std::optional<char> TakeCode(std::string_view& rest, std::size_t skip, int base, std::size_t most) {
  const std::string_view digits = rest.substr(skip, most);
  unsigned code = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  if (error != std::errc{}) return std::nullopt;
  rest.remove_prefix(stop - rest.data());
  return static_cast<char>(code);
}

std::optional<char> TakeCommonEscape(std::string_view& rest) {
  if (rest.front() == 'x') return TakeCode(rest, 1, 16, 2);
  const std::size_t which = std::string_view("afnrtv").find(rest.front());
  if (which == std::string_view::npos) return std::nullopt;
  rest.remove_prefix(1);
  return "\a\f\n\r\t\v"[which];
}

std::optional<char> TakeAwkEscape(std::string_view& rest) {
  if (IsDigit(rest.front())) return TakeCode(rest, 0, 8, 3);
  if (rest.front() != 'b') return TakeCommonEscape(rest);
  rest.remove_prefix(1);
  return '\b';
}

std::string Expand(std::string_view rest, std::optional<char> (*take)(std::string_view&)) {
  std::string expanded;
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next != '\\' || rest.empty()) {
      expanded += next;
    } else if (const std::optional<char> byte = take(rest)) {
      expanded += *byte;
    } else {
      expanded += {next, rest.front()};
      rest.remove_prefix(1);
    }
  }
  return expanded;
}

}  // namespace

std::optional<char> TakeSedEscape(std::string_view& rest) {
  if (rest.front() == 'd') return TakeCode(rest, 1, 10, 3);
  if (rest.front() == 'o') return TakeCode(rest, 1, 8, 3);
  if (rest.front() != 'c' || rest.size() < 2) return TakeCommonEscape(rest);
  const char letter = rest[1];
  rest.remove_prefix(rest.starts_with("c\\\\") ? 3 : 2);
  return static_cast<char>((IsAlpha(letter) ? letter & ~0x20 : letter) ^ 0x40);
}

std::string ExpandSedEscapes(std::string_view pattern) { return Expand(pattern, TakeSedEscape); }

std::string ExpandAwkEscapes(std::string_view pattern) { return Expand(pattern, TakeAwkEscape); }

}  // namespace shunt::regex
