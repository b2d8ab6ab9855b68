#include "commands/text/bc/number.h"

#include <algorithm>
#include <cmath>

#include "base/text/text.h"

namespace shunt::commands::bc {
namespace {

int DigitValue(char digit) { return IsDigit(digit) ? digit - '0' : digit - 'A' + 10; }

// A digit that is too large counts as the largest.
BigInteger ParseDigits(std::string_view text, int base) {
  if (base == 10) {
    if (auto plain = BigInteger::Parse(text)) return std::move(*plain);
  }
  BigInteger value;
  for (const char digit : text) {
    value = value * BigInteger(base) + BigInteger(std::min(DigitValue(digit), base - 1));
  }
  return value;
}

// Most numbers have a few decimal digits.
std::optional<Number> ParseShort(std::string_view text) {
  constexpr std::size_t kLongest = 18;
  if (text.size() > kLongest) return std::nullopt;
  std::int64_t digits = 0;
  Scale scale = 0;
  for (const char& c : text) {
    if (c == '.') {
      scale = &text.back() - &c;
    } else if (IsDigit(c)) {
      digits = digits * 10 + (c - '0');
    } else {
      return std::nullopt;
    }
  }
  return Number::Of(digits, scale);
}

// Above base 16, a digit is a blank and a decimal number.
std::string FormatDigit(std::int64_t digit, std::int64_t base) {
  if (base <= 16) return {"0123456789ABCDEF"[digit]};
  const std::string text = std::to_string(digit);
  return ' ' + std::string(std::to_string(base - 1).size() - text.size(), '0') + text;
}

std::string FormatWhole(BigInteger whole, std::int64_t base) {
  const BigInteger radix(base);
  std::string reversed;
  while (!whole.is_zero()) {
    BigInteger rest = whole / radix;
    const std::string digit = FormatDigit((whole - rest * radix).ToInt64().value_or(0), base);
    reversed.append(digit.rbegin(), digit.rend());
    whole = std::move(rest);
  }
  return {reversed.rbegin(), reversed.rend()};
}

// With the fewest digits that are as fine as its decimal ones.
std::string FormatFraction(Number fraction, std::int64_t base) {
  const BigInteger radix(base);
  std::string text;
  for (BigInteger weight(1); std::cmp_less_equal(weight.CountDigits(), fraction.scale);
       weight = weight * radix) {
    fraction.digits = fraction.digits * radix;
    const std::int64_t digit = fraction.ToInt64();
    fraction = fraction - Number::Of(digit);
    text += FormatDigit(digit, base);
  }
  return '.' + text.substr(base > 16 ? 1 : 0);
}

}  // namespace

Number Number::Parse(std::string_view text, int base) {
  if (std::optional<Number> plain = base == 10 ? ParseShort(text) : std::nullopt)
    return *std::move(plain);
  const std::size_t point = text.find('.');
  const std::string_view head = text.substr(0, point);
  // A lone digit keeps its value in any base.
  Number whole = head.size() == 1 ? Of(DigitValue(head[0])) : Number{ParseDigits(head, base)};
  if (point == std::string_view::npos) return whole;
  const std::string_view tail = text.substr(point + 1);
  const Scale scale = std::ssize(tail);
  if (base == 10) return whole + Number{ParseDigits(tail, base), scale};
  return whole + Divide({ParseDigits(tail, base)}, {BigInteger(base).Power(scale)}, scale);
}

std::int64_t Number::ToInt64() const {
  return digits.Shifted(-scale).ToInt64().value_or(is_negative() ? -INT64_MAX : INT64_MAX);
}

std::int64_t Number::Length() const {
  return std::max<std::int64_t>({static_cast<std::int64_t>(digits.CountDigits()), scale, 1});
}

std::string Number::Format(std::int64_t base) const {
  if (is_zero()) return "0";
  if (is_negative()) return '-' + (-*this).Format(base);
  if (base != 10) {
    const Number whole = Rescaled(0);
    return FormatWhole(whole.digits, base) + (scale > 0 ? FormatFraction(*this - whole, base) : "");
  }
  RequireMemory(scale);
  std::string text = digits.ToString();
  if (std::ssize(text) < scale) text.insert(0, scale - text.size(), '0');
  if (scale > 0) text.insert(text.size() - scale, 1, '.');
  return text;
}

Number Number::operator+(const Number& other) const {
  if (scale == other.scale) return {digits + other.digits, scale};
  return scale < other.scale ? Rescaled(other.scale) + other : *this + other.Rescaled(scale);
}

std::strong_ordering Number::operator<=>(const Number& other) const {
  return scale == other.scale ? digits <=> other.digits : (*this - other).digits <=> BigInteger();
}

Number Multiply(const Number& left, const Number& right, Scale scale) {
  Number exact{left.digits * right.digits, left.scale + right.scale};
  const Scale most = std::max({scale, left.scale, right.scale});
  if (exact.scale > most) return exact.Rescaled(most);
  return exact;
}

Number Divide(const Number& left, const Number& right, Scale scale) {
  return {left.digits.Shifted(scale + right.scale - left.scale) / right.digits, scale};
}

Number Remainder(const Number& left, const Number& right, Scale scale) {
  return left - Multiply(Divide(left, right, scale), right, scale + right.scale);
}

Number Raise(const Number& base, std::int64_t exponent, Scale scale) {
  const std::int64_t count = std::abs(exponent);
  // The scale must not overflow.
  RequireMemory(static_cast<std::size_t>(
      std::min(static_cast<double>(base.scale) * static_cast<double>(count), 1e18)));
  const Number exact{base.digits.Power(count), base.scale * count};
  if (exponent < 0) return Divide(Number::Of(1), exact, scale);
  return exact.Rescaled(std::min(exact.scale, std::max(scale, base.scale)));
}

Number SquareRoot(const Number& number, Scale scale) {
  if (number.is_zero() || number == Number::Of(1)) return number.Rescaled(0);
  scale = std::max(scale, number.scale);
  return {number.Rescaled(2 * scale).digits.SquareRoot(), scale};
}

}  // namespace shunt::commands::bc
