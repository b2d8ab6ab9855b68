#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace shunt::commands {

// An integer for expr and bc. Beyond 18 digits it is GMP's, which is loaded then. Nothing can
// interrupt one of GMP's operations, so a result of more than five million digits ends the command.
class BigInteger {
 public:
  BigInteger() = default;
  explicit BigInteger(std::int64_t value);
  // Decimal digits, after a minus sign or none.
  static std::optional<BigInteger> Parse(std::string_view text);

  bool is_zero() const { return small_ == 0; }
  bool is_negative() const { return small_ < 0; }
  std::size_t CountDigits() const;  // None for zero.
  std::string ToString() const;
  // None beyond 18 digits.
  std::optional<std::int64_t> ToInt64() const;

  BigInteger operator-() const;
  BigInteger operator+(const BigInteger& other) const;
  BigInteger operator-(const BigInteger& other) const;
  BigInteger operator*(const BigInteger& other) const;
  // These two truncate, as C does. `divisor` is not zero.
  BigInteger operator/(const BigInteger& divisor) const;
  BigInteger operator%(const BigInteger& divisor) const;
  // Times ten to the power of `digits`. A negative power truncates.
  BigInteger Shifted(std::int64_t digits) const;
  BigInteger Power(std::uint64_t exponent) const;
  // Rounded down. The number is not negative.
  BigInteger SquareRoot() const;

  std::strong_ordering operator<=>(const BigInteger& other) const;
  bool operator==(const BigInteger& other) const { return (*this <=> other) == 0; }

 private:
  struct Large;
  class Operand;

  // `compute` sets a new number, which will have about `bits`.
  template <typename Compute>
  static BigInteger Make(double bits, Compute compute);
  double bits() const;

  std::int64_t small_ = 0;  // Of a large one, the sign.
  std::shared_ptr<const Large> large_;
};

}  // namespace shunt::commands
