#include "commands/text/big_integer.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/shared_library.h"
#include "base/text/text.h"
#include "toolkit/context.h"

namespace shunt::commands {
namespace {

constexpr double kBitsPerDigit = 3.3219280948873623;
constexpr int kMostDigits = 5'000'000;
constexpr std::size_t kLeastToCharge = 64;  // Whoever holds many smaller numbers charges for them.
constexpr int kDecimal = 10;

const SharedLibrary& Gmp() {
  static const SharedLibrary kLibrary("libgmp.so.10");
  if (const Expected<void> loaded = kLibrary.Check(); !loaded) Die("{}", loaded.error().message);
  return kLibrary;
}
#define SHUNT_GMP(function) SHUNT_IMPORT(Gmp(), function)

}  // namespace

BigInteger::BigInteger() { SHUNT_GMP(mpz_init)(value_); }

BigInteger::BigInteger(std::int64_t value) { SHUNT_GMP(mpz_init_set_si)(value_, value); }

BigInteger::BigInteger(const BigInteger& other) : charge_(other.charge_) {
  SHUNT_GMP(mpz_init_set)(value_, other.value_);
}

BigInteger::BigInteger(BigInteger&& other) noexcept : BigInteger() {
  std::swap(*value_, *other.value_);
  std::swap(charge_, other.charge_);
}

BigInteger& BigInteger::operator=(BigInteger other) noexcept {
  std::swap(*value_, *other.value_);
  std::swap(charge_, other.charge_);
  return *this;
}

BigInteger::~BigInteger() { SHUNT_GMP(mpz_clear)(value_); }

double BigInteger::bits() const {
  return static_cast<double>(SHUNT_GMP(mpz_sizeinbase)(value_, 2));
}

template <typename Compute>
BigInteger BigInteger::Make(double bits, Compute compute) {
  constexpr double kLargestSize = 1e18;
  CheckBudget();
  BigInteger made;
  const auto bytes = static_cast<std::size_t>(std::clamp(bits / 8, 0.0, kLargestSize));
  if (bytes >= kLeastToCharge) made.charge_.Set(bytes);
  if (bits > kMostDigits * kBitsPerDigit) Die("a number may have at most {} digits", kMostDigits);
  compute(made.value_);
  return made;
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
  if (is_zero()) return 0;
  // This may be one too many.
  const std::size_t most = SHUNT_GMP(mpz_sizeinbase)(value_, kDecimal);
  return SHUNT_GMP(mpz_cmpabs)(value_, BigInteger(kDecimal).Power(most - 1).value_) < 0 ? most - 1
                                                                                        : most;
}

std::string BigInteger::ToString() const {
  const std::size_t room = SHUNT_GMP(mpz_sizeinbase)(value_, kDecimal) + 2;
  RequireMemory(room);
  std::string text(room, '\0');
  text.resize(std::strlen(SHUNT_GMP(mpz_get_str)(text.data(), kDecimal, value_)));
  return text;
}

std::optional<std::int64_t> BigInteger::ToInt64() const {
  constexpr unsigned long kLargest = 999'999'999'999'999'999;
  if (SHUNT_GMP(mpz_cmpabs_ui)(value_, kLargest) > 0) return std::nullopt;
  return SHUNT_GMP(mpz_get_si)(value_);
}

BigInteger BigInteger::operator-() const { return BigInteger() - *this; }

BigInteger BigInteger::operator+(const BigInteger& other) const {
  return Make(std::max(bits(), other.bits()),
              [&](mpz_t made) { SHUNT_GMP(mpz_add)(made, value_, other.value_); });
}

BigInteger BigInteger::operator-(const BigInteger& other) const {
  return Make(std::max(bits(), other.bits()),
              [&](mpz_t made) { SHUNT_GMP(mpz_sub)(made, value_, other.value_); });
}

BigInteger BigInteger::operator*(const BigInteger& other) const {
  return Make(bits() + other.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_mul)(made, value_, other.value_); });
}

BigInteger BigInteger::operator/(const BigInteger& divisor) const {
  return Make(bits() - divisor.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_tdiv_q)(made, value_, divisor.value_); });
}

BigInteger BigInteger::operator%(const BigInteger& divisor) const {
  return Make(divisor.bits(),
              [&](mpz_t made) { SHUNT_GMP(mpz_tdiv_r)(made, value_, divisor.value_); });
}

BigInteger BigInteger::Shifted(std::int64_t digits) const {
  if (digits == 0 || is_zero()) return *this;
  if (static_cast<double>(-digits) * kBitsPerDigit > bits() + 1) return {};
  const BigInteger factor = BigInteger(kDecimal).Power(std::abs(digits));
  return digits > 0 ? *this * factor : *this / factor;
}

BigInteger BigInteger::Power(std::uint64_t exponent) const {
  long scale = 0;
  const double fraction = std::abs(SHUNT_GMP(mpz_get_d_2exp)(&scale, value_));
  const double logarithm = is_zero() ? 0 : std::log2(fraction) + static_cast<double>(scale);
  // GMP would make room for a power of 0, 1 or -1 as for any other.
  if (logarithm == 0 && exponent > 2) exponent = 2 - exponent % 2;
  return Make(logarithm * static_cast<double>(exponent),
              [&](mpz_t made) { SHUNT_GMP(mpz_pow_ui)(made, value_, exponent); });
}

BigInteger BigInteger::SquareRoot() const {
  return Make(bits() / 2, [&](mpz_t made) { SHUNT_GMP(mpz_sqrt)(made, value_); });
}

std::strong_ordering BigInteger::operator<=>(const BigInteger& other) const {
  return SHUNT_GMP(mpz_cmp)(value_, other.value_) <=> 0;
}

}  // namespace shunt::commands
