#include "commands/jq/engine/numbers.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text/text.h"

namespace shunt::commands::jq {
namespace {

constexpr std::size_t kLongestNumber = 100;

bool Take(std::string_view& text, char mark) {
  const bool is_there = text.starts_with(mark);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

std::string_view TakeDigits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && IsDigit(text[size])) Require(++size <= kLongestNumber);
  Require(size > 0);
  const std::string_view digits(text.data(), size);
  text.remove_prefix(size);
  return digits;
}

// `point` is the number of digits before the decimal point.
void WritePlain(PoolText& out, std::string_view digits, std::int64_t point) {
  if (point <= 0) out.Append("0.");
  for (std::int64_t at = std::min<std::int64_t>(point, 0); at < std::max(point, std::ssize(digits));
       ++at) {
    if (at == point && at > 0) out.Add('.');
    out.Add(at >= 0 && at < std::ssize(digits) ? digits[at] : '0');
  }
}

// The scientific string of the General Decimal Arithmetic specification.
void WriteDecimal(PoolText& out, std::string digits, std::int64_t exponent) {
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - 1));
  const std::int64_t point = std::ssize(digits) + exponent;
  if (exponent <= 0 && point > -6) return WritePlain(out, digits, point);
  WritePlain(out, digits, 1);
  out.Append(fmt::format("E{:+}", point - 1));
}

}  // namespace

std::string_view TakeNumber(Pool& pool, std::string_view& text) {
  constexpr std::int64_t kLargestExponent = 200;
  const char* const start = text.data();
  const bool is_negative = Take(text, '-');
  const std::string_view whole = TakeDigits(text);
  const std::string_view fraction = Take(text, '.') ? TakeDigits(text) : "";
  const bool has_exponent = Take(text, 'e') || Take(text, 'E');
  if (!has_exponent && (whole[0] != '0' || (whole.size() == 1 && !fraction.starts_with("000000"))))
    return {start, text.data()};
  std::int64_t exponent = 0;
  if (has_exponent) {
    const bool is_small = !Take(text, '+') && Take(text, '-');
    exponent = ParseInteger(TakeDigits(text)).value_or(INT64_MAX);
    Require(exponent <= kLargestExponent);
    if (is_small) exponent = -exponent;
  }
  PoolText out(pool);
  if (is_negative) out.Add('-');
  WriteDecimal(out, std::string(whole).append(fraction), exponent - std::ssize(fraction));
  return out.view();
}

double ValueOfLiteral(std::string_view literal) {
  // jq rounds a longer one twice.
  constexpr std::ptrdiff_t kMostDigits = 17;
  if (std::ssize(literal) > kMostDigits) {
    std::string_view digits = literal.substr(0, literal.find('E'));
    digits.remove_prefix(std::min(digits.find_first_not_of("-0."), digits.size()));
    Require(std::ranges::count_if(digits, IsDigit) <= kMostDigits);
  }
  double value = 0;
  Require(std::from_chars(literal.begin(), literal.end(), value).ec == std::errc());
  return value;
}

void WriteNumber(PoolText& out, double value) {
  if (std::signbit(value)) out.Add('-');
  value = std::abs(value);
  std::array<char, 32> room;
  char* const start = room.data();
  if (value < 1e15 && value == std::trunc(value))
    return out.Append({start, std::to_chars(start, room.end(), std::int64_t(value)).ptr});
  const std::string_view scientific(
      start, std::to_chars(start, room.end(), value, std::chars_format::scientific).ptr);
  std::string_view exponent = scientific.substr(scientific.find('e') + 1);
  std::string digits(scientific.begin(), exponent.begin() - 1);
  std::erase(digits, '.');
  Take(exponent, '+');
  const std::int64_t point = ParseInteger(exponent).value() + 1;
  if (point <= -4 || point > std::ssize(digits) + 15) return out.Append(scientific);
  WritePlain(out, digits, point);
}

}  // namespace shunt::commands::jq
