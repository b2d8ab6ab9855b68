#include "commands/awk/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "commands/awk/fatal.h"

namespace shunt::commands::awk {
namespace {

// Up to this many digits, one division gives the correctly rounded result.
constexpr std::size_t kExactDigits = 15;
constexpr std::array<double, kExactDigits + 1> kPowersOfTen{
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

// Only a signed word with nothing after it counts, so that "nancy" and "inf" are 0.
ParsedNumber ParseInfinityOrNan(std::string_view text, std::size_t start, double sign) {
  const std::string_view word = TrimSpace(text.substr(start));
  if (word.size() != 3 || IsSpace(text[start])) return {};
  if (EqualsFolded(word.data(), "inf", 3)) return {sign * HUGE_VAL, start + 3};
  if (EqualsFolded(word.data(), "nan", 3)) return {std::copysign(std::nan(""), sign), start + 3};
  return {};
}

ParsedNumber ParseLong(std::string_view text, std::size_t start, double sign) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data() + start, text.data() + text.size(), value);
  const std::string_view number(text.data() + start, stop);
  if (error == std::errc::result_out_of_range) value = number.contains('-') ? 0 : HUGE_VAL;
  return {sign * value, start + number.size()};
}

}  // namespace

ParsedNumber ParseDecimal(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && IsSpace(text[at])) ++at;
  const bool has_sign = at < text.size() && (text[at] == '-' || text[at] == '+');
  const double sign = has_sign && text[at++] == '-' ? -1 : 1;
  const std::size_t start = at;

  std::uint64_t mantissa = 0;
  const auto take_digits = [&] {
    const std::size_t first = at;
    for (; at < text.size() && IsDigit(text[at]); ++at) mantissa = mantissa * 10 + (text[at] - '0');
    return at - first;
  };
  const std::size_t whole = take_digits();
  std::size_t decimals = 0;
  if (at < text.size() && text[at] == '.') {
    ++at;
    decimals = take_digits();
  }
  if (whole + decimals == 0) {
    return has_sign ? ParseInfinityOrNan(text, start, sign) : ParsedNumber{};
  }
  if (whole + decimals > kExactDigits || (at < text.size() && FoldAscii(text[at]) == 'e')) {
    return ParseLong(text, start, sign);
  }
  const double value = sign * static_cast<double>(static_cast<std::int64_t>(mantissa));
  return {decimals == 0 ? value : value / kPowersOfTen[decimals], at};
}

ParsedNumber ParseAnyBase(std::string_view text) {
  const ParsedNumber decimal = ParseDecimal(text);
  if (text.size() < 2 || text.front() != '0') return decimal;
  const bool is_hex = FoldAscii(text[1]) == 'x';
  if (!is_hex && text.substr(0, decimal.size).find_first_not_of("01234567") != text.npos) {
    return decimal;
  }
  const std::string_view digits = is_hex ? "0123456789abcdef" : "01234567";
  ParsedNumber parsed{0, is_hex ? 2U : 1U};
  for (; parsed.size < text.size(); ++parsed.size) {
    const std::size_t digit = digits.find(FoldAscii(text[parsed.size]));
    if (digit == digits.npos) break;
    parsed.value = parsed.value * static_cast<double>(digits.size()) + static_cast<double>(digit);
  }
  return is_hex && parsed.size == 2 ? decimal : parsed;
}

double Modulo(double dividend, double divisor) {
  if (divisor == 0) Fatal("division by zero attempted in `%'");
  if (dividend > 0 && dividend < 0x1p53 && divisor > 0 && divisor < 0x1p53) {
    const auto left = static_cast<std::int64_t>(dividend);
    const auto right = static_cast<std::int64_t>(divisor);
    if (static_cast<double>(left) == dividend && static_cast<double>(right) == divisor) {
      return static_cast<double>(left % right);
    }
  }
  return std::fmod(dividend, divisor);
}

// Whole exponents multiply by squaring, which rounds as gawk does.
double Power(double base, double exponent) {
  if (exponent != std::trunc(exponent) || std::fabs(exponent) >= 0x1p63) {
    return std::pow(base, exponent);
  }
  double result = 1;
  for (auto left = static_cast<std::uint64_t>(std::fabs(exponent)); left != 0; left /= 2) {
    if (left % 2 == 1) result *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

}  // namespace shunt::commands::awk
