#pragma once

#include <cstdint>
#include <string_view>

namespace shunt::commands::awk {

struct ParsedNumber {
  double value = 0;
  std::size_t size = 0;  // Of the text that it took, with leading blanks. 0 if there is no number.
};

// The decimal number at the start of `text`.
ParsedNumber ParseDecimal(std::string_view text);
// As in program text and strtonum(): 0x starts a hexadecimal number, and 0 an octal one.
ParsedNumber ParseAnyBase(std::string_view text);

// Truncates and saturates. NaN gives the lowest value.
inline std::int64_t ToInteger(double number) {
  constexpr double kLimit = 0x1p63;
  if (number >= kLimit) return INT64_MAX;
  return number > -kLimit ? static_cast<std::int64_t>(number) : INT64_MIN;
}

double Modulo(double dividend, double divisor);
double Power(double base, double exponent);

}  // namespace shunt::commands::awk
