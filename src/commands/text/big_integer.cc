#include "commands/text/big_integer.h"

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/shared_library.h"
#include "base/tasks/budget.h"
#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

constexpr double kBitsPerDigit = 3.3219280948873623;
constexpr int kMostDigits = 5'000'000;
constexpr int kMostSmallDigits = 18;
constexpr std::int64_t kLargestSmall = 999'999'999'999'999'999;
constexpr int kDecimal = 10;

const SharedLibrary& Gmp() {
  static const SharedLibrary kLibrary("libgmp.so.10");
  if (const Expected<void> loaded = kLibrary.Check(); !loaded) Die("{}", loaded.error().message);
  return kLibrary;
}
#define SHUNT_GMP(function) SHUNT_IMPORT(Gmp(), function)

bool IsSmall(std::int64_t value) { return value >= -kLargestSmall && value <= kLargestSmall; }

}  // namespace

struct BigInteger::Large {
  Large() { SHUNT_GMP(mpz_init)(value); }
  ~Large() { SHUNT_GMP(mpz_clear)(value); }
  Large(const Large&) = delete;
  Large& operator=(const Large&) = delete;

  mpz_t value;
  MemoryCharge charge;
};

// Either kind of number, as GMP takes it.
class BigInteger::Operand {
 public:
  explicit Operand(const BigInteger& number)
      : limb_(std::abs(number.small_)),
        value_(number.large_
                   ? number.large_->value
                   : SHUNT_GMP(mpz_roinit_n)(small_, &limb_, number.is_negative() ? -1 : 1)) {}
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  operator mpz_srcptr() const { return value_; }

 private:
  const mp_limb_t limb_;
  mpz_t small_;
  const mpz_srcptr value_;
};

template <typename Compute>
BigInteger BigInteger::Make(double bits, Compute compute) {
  constexpr double kLargestSize = 1e18;
  CheckBudget();
  const auto large = std::make_shared<Large>();
  large->charge.Set(sizeof(Large) +
                    static_cast<std::size_t>(std::clamp(bits / 8, 0.0, kLargestSize)));
  if (bits > kMostDigits * kBitsPerDigit) Die("a number may have at most {} digits", kMostDigits);
  compute(large->value);
  BigInteger made;
  if (SHUNT_GMP(mpz_cmpabs_ui)(large->value, kLargestSmall) <= 0) {
    made.small_ = SHUNT_GMP(mpz_get_si)(large->value);
  } else {
    made.small_ = mpz_sgn(large->value);
    made.large_ = large;
  }
  return made;
}

BigInteger::BigInteger(std::int64_t value) : small_(value) {
  if (!IsSmall(value)) *this = Make(64, [&](mpz_t made) { SHUNT_GMP(mpz_set_si)(made, value); });
}

double BigInteger::bits() const {
  return static_cast<double>(large_ ? SHUNT_GMP(mpz_sizeinbase)(large_->value, 2)
                                    : std::bit_width<std::uint64_t>(std::abs(small_)));
}

std::optional<BigInteger> BigInteger::Parse(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.empty() || !std::ranges::all_of(digits, IsDigit)) return std::nullopt;
  if (const std::optional<std::int64_t> small = ParseInteger<std::int64_t>(text))
    return BigInteger(*small);
  return Make(static_cast<double>(digits.size()) * kBitsPerDigit, [&](mpz_t made) {
    SHUNT_GMP(mpz_set_str)(made, std::string(text).c_str(), kDecimal);
  });
}

std::size_t BigInteger::CountDigits() const {
  if (!large_) return is_zero() ? 0 : std::to_string(std::abs(small_)).size();
  // This may be one too many.
  const std::size_t most = SHUNT_GMP(mpz_sizeinbase)(large_->value, kDecimal);
  const BigInteger least = BigInteger(kDecimal).Power(most - 1);
  return SHUNT_GMP(mpz_cmpabs)(large_->value, Operand(least)) < 0 ? most - 1 : most;
}

std::string BigInteger::ToString() const {
  if (!large_) return std::to_string(small_);
  const std::size_t room = SHUNT_GMP(mpz_sizeinbase)(large_->value, kDecimal) + 2;
  RequireMemory(room);
  std::string text(room, '\0');
  text.resize(std::strlen(SHUNT_GMP(mpz_get_str)(text.data(), kDecimal, large_->value)));
  return text;
}

std::optional<std::int64_t> BigInteger::ToInt64() const {
  return large_ ? std::nullopt : std::optional(small_);
}

BigInteger BigInteger::operator-() const { return BigInteger() - *this; }

BigInteger BigInteger::operator+(const BigInteger& other) const {
  if (!large_ && !other.large_) return BigInteger(small_ + other.small_);
  return Make(std::max(bits(), other.bits()),
              [&](mpz_t made) { SHUNT_GMP(mpz_add)(made, Operand(*this), Operand(other)); });
}

BigInteger BigInteger::operator-(const BigInteger& other) const {
  if (!large_ && !other.large_) return BigInteger(small_ - other.small_);
  return Make(std::max(bits(), other.bits()),
              [&](mpz_t made) { SHUNT_GMP(mpz_sub)(made, Operand(*this), Operand(other)); });
}

BigInteger BigInteger::operator*(const BigInteger& other) const {
  std::int64_t product = 0;
  if (!large_ && !other.large_ && !__builtin_mul_overflow(small_, other.small_, &product))
    return BigInteger(product);
  return Make(bits() + other.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_mul)(made, Operand(*this), Operand(other)); });
}

BigInteger BigInteger::operator/(const BigInteger& divisor) const {
  if (!large_ && !divisor.large_) return BigInteger(small_ / divisor.small_);
  return Make(bits() - divisor.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_tdiv_q)(made, Operand(*this), Operand(divisor)); });
}

BigInteger BigInteger::operator%(const BigInteger& divisor) const {
  if (!large_ && !divisor.large_) return BigInteger(small_ % divisor.small_);
  return Make(divisor.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_tdiv_r)(made, Operand(*this), Operand(divisor)); });
}

BigInteger BigInteger::Shifted(std::int64_t digits) const {
  if (digits == 0 || is_zero()) return *this;
  if (static_cast<double>(-digits) * kBitsPerDigit > bits() + 1) return {};
  const BigInteger factor = BigInteger(kDecimal).Power(std::abs(digits));
  return digits > 0 ? *this * factor : *this / factor;
}

BigInteger BigInteger::Power(std::uint64_t exponent) const {
  if (!large_ && std::abs(small_) <= kDecimal && exponent <= kMostSmallDigits) {
    std::int64_t power = 1;
    for (; exponent > 0; --exponent) power *= small_;
    return BigInteger(power);
  }
  long scale = 0;
  const double fraction = std::abs(SHUNT_GMP(mpz_get_d_2exp)(&scale, Operand(*this)));
  const double logarithm = is_zero() ? 0 : std::log2(fraction) + static_cast<double>(scale);
  // GMP would make room for a power of 0, 1 or -1 as for any other.
  if (logarithm == 0 && exponent > 2) exponent = 2 - exponent % 2;
  return Make(logarithm * static_cast<double>(exponent),
              [&](mpz_t made) { SHUNT_GMP(mpz_pow_ui)(made, Operand(*this), exponent); });
}

BigInteger BigInteger::SquareRoot() const {
  return Make(bits() / 2, [&](mpz_t made) { SHUNT_GMP(mpz_sqrt)(made, Operand(*this)); });
}

std::strong_ordering BigInteger::operator<=>(const BigInteger& other) const {
  if (!large_ && !other.large_) return small_ <=> other.small_;
  return SHUNT_GMP(mpz_cmp)(Operand(*this), Operand(other)) <=> 0;
}

}  // namespace shunt::commands
