#pragma once

#include <string>
#include <string_view>

#include "base/tasks/budget.h"
#include "commands/text/big_integer.h"

namespace shunt::commands::bc {

// A count of digits after the point.
using Scale = std::int64_t;

// A decimal fraction. Operations truncate, to the scales that POSIX gives for bc.
struct Number {
  static Number Of(std::int64_t value, Scale scale = 0) { return {BigInteger(value), scale}; }
  // Digits, capitals and at most one point.
  static Number Parse(std::string_view text, int base);

  bool is_zero() const { return digits.is_zero(); }
  bool is_negative() const { return digits.is_negative(); }
  Number Rescaled(Scale wanted) const { return {digits.Shifted(wanted - scale), wanted}; }
  // The whole part. It saturates.
  std::int64_t ToInt64() const;
  // What bc's length() returns.
  std::int64_t Length() const;
  std::string Format(std::int64_t base) const;

  Number operator-() const { return {-digits, scale}; }
  Number operator+(const Number& other) const;
  Number operator-(const Number& other) const { return *this + -other; }
  std::strong_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const { return (*this <=> other) == 0; }

  BigInteger digits;  // The value, times ten to the power of `scale`.
  Scale scale = 0;
};

// In these, `scale` is the value of bc's variable. The caller rules out a division by zero.
Number Multiply(const Number& left, const Number& right, Scale scale);
Number Divide(const Number& left, const Number& right, Scale scale);
Number Remainder(const Number& left, const Number& right, Scale scale);
Number Raise(const Number& base, std::int64_t exponent, Scale scale);
Number SquareRoot(const Number& number, Scale scale);

}  // namespace shunt::commands::bc
