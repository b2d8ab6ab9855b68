#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/budget.h"

namespace shunt::commands {

// An integer of any size, for expr and bc. It is kept in decimal, so that printing and scaling by
// ten take linear time, and every operation is under the budget, which a library's would not be.
class BigInteger {
 public:
  BigInteger() = default;
  explicit BigInteger(std::int64_t value);
  // Decimal digits, after a minus sign or none.
  static std::optional<BigInteger> Parse(std::string_view text);

  bool is_zero() const { return limbs_.empty(); }
  bool is_negative() const { return negative_; }
  std::size_t CountDigits() const;  // None for zero.
  std::string ToString() const;
  // None beyond 18 digits.
  std::optional<std::int64_t> ToInt64() const;

  BigInteger operator-() const;
  BigInteger operator+(const BigInteger& other) const { return Add(other, other.negative_); }
  BigInteger operator-(const BigInteger& other) const { return Add(other, !other.negative_); }
  BigInteger operator*(const BigInteger& other) const;
  // These two truncate, as C does. `divisor` is not zero.
  BigInteger operator/(const BigInteger& divisor) const;
  BigInteger operator%(const BigInteger& divisor) const {
    return *this - *this / divisor * divisor;
  }
  // Times ten to the power of `digits`. A negative power truncates.
  BigInteger Shifted(std::int64_t digits) const;
  BigInteger Power(std::uint64_t exponent) const;
  // Rounded down. The number is not negative.
  BigInteger SquareRoot() const;

  std::strong_ordering operator<=>(const BigInteger& other) const;
  bool operator==(const BigInteger& other) const { return (*this <=> other) == 0; }

 private:
  using Limbs = std::vector<std::uint32_t>;

  BigInteger(Limbs limbs, bool negative);
  BigInteger Add(const BigInteger& other, bool other_negative) const;

  Limbs limbs_;  // Nine digits each, the lowest first. The last is not zero.
  bool negative_ = false;
  MemoryCharge charge_;
};

}  // namespace shunt::commands
