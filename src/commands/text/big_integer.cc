#include "commands/text/big_integer.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace shunt::commands {
namespace {

using Limb = std::uint32_t;
using Limbs = std::vector<Limb>;
using View = std::span<const Limb>;

constexpr std::size_t kLimbDigits = 9;
constexpr Limb kBase = 1'000'000'000;
constexpr std::array<Limb, kLimbDigits> kPowersOfTen{
    1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
constexpr std::size_t kLeastToSplit = 48;   // Below this, long multiplication beats Karatsuba's.
constexpr std::size_t kLeastToCharge = 16;  // Whoever holds many smaller numbers charges for them.

Limbs Zeros(std::size_t count) {
  if (count >= kLeastToCharge) RequireMemory(count * sizeof(Limb));
  return Limbs(count);
}

View Trimmed(View limbs) {
  while (!limbs.empty() && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
  return limbs;
}

std::strong_ordering Compare(View left, View right) {
  if (left.size() != right.size()) return left.size() <=> right.size();
  return std::lexicographical_compare_three_way(left.rbegin(), left.rend(), right.rbegin(),
                                                right.rend());
}

// A carry out of `sum` is dropped.
void AddTo(std::span<Limb> sum, View term) {
  Limb carry = 0;
  for (std::size_t i = 0; i < sum.size() && (i < term.size() || carry != 0); ++i) {
    sum[i] += carry + (i < term.size() ? term[i] : 0);
    carry = sum[i] >= kBase ? 1 : 0;
    sum[i] -= carry * kBase;
  }
}

// Subtracts `factor` times `term`. Returns whether the result is negative, and so has wrapped.
bool SubtractFrom(std::span<Limb> rest, View term, std::uint64_t factor = 1) {
  std::uint64_t borrow = 0;
  for (std::size_t i = 0; i < rest.size() && (i < term.size() || borrow != 0); ++i) {
    const std::uint64_t due = borrow + (i < term.size() ? term[i] * factor : 0);
    const Limb low = due % kBase;
    const Limb short_by = rest[i] < low ? 1 : 0;
    rest[i] += short_by * kBase - low;
    borrow = due / kBase + short_by;
  }
  return borrow != 0;
}

Limbs Sum(View left, View right) {
  Limbs sum = Zeros(std::max(left.size(), right.size()) + 1);
  std::copy(left.begin(), left.end(), sum.begin());
  AddTo(sum, right);
  return sum;
}

Limbs Product(View left, View right) {
  CheckBudget();
  if (left.size() < right.size()) std::swap(left, right);
  Limbs product = Zeros(left.size() + right.size());
  if (right.size() < kLeastToSplit) {
    for (std::size_t i = 0; i < right.size(); ++i) {
      std::uint64_t carry = 0;
      for (std::size_t j = 0; j < left.size(); ++j) {
        carry += product[i + j] + std::uint64_t{right[i]} * left[j];
        product[i + j] = carry % kBase;
        carry /= kBase;
      }
      product[i + left.size()] = carry;
    }
    return product;
  }
  const std::size_t half = left.size() / 2;
  const std::size_t cut = std::min(half, right.size());
  const Limbs low = Product(left.first(half), right.first(cut));
  const Limbs high = Product(left.subspan(half), right.subspan(cut));
  Limbs middle = Product(Trimmed(Sum(left.first(half), left.subspan(half))),
                         Trimmed(Sum(right.first(cut), right.subspan(cut))));
  SubtractFrom(middle, low);
  SubtractFrom(middle, high);
  AddTo(product, low);
  AddTo(std::span(product).subspan(half), middle);
  AddTo(std::span(product).subspan(2 * half), high);
  return product;
}

Limbs ShortQuotient(View dividend, Limb divisor) {
  Limbs quotient = Zeros(dividend.size());
  std::uint64_t rest = 0;
  for (std::size_t i = dividend.size(); i-- > 0;) {
    rest = rest * kBase + dividend[i];
    quotient[i] = rest / divisor;
    rest %= divisor;
  }
  return quotient;
}

// Long division. Guessed from the first three limbs, a digit is at most one too large.
Limbs Quotient(View dividend, View divisor) {
  __extension__ using Wide = unsigned __int128;
  const std::size_t size = divisor.size();
  if (dividend.size() < size) return {};
  if (size == 1) return ShortQuotient(dividend, divisor[0]);
  Limbs rest = Sum(dividend, {});
  Limbs quotient = Zeros(dividend.size() - size + 1);
  const std::uint64_t lead = std::uint64_t{divisor[size - 1]} * kBase + divisor[size - 2];
  for (std::size_t i = quotient.size(); i-- > 0;) {
    CheckBudget();
    const std::span<Limb> window = std::span(rest).subspan(i, size + 1);
    const Wide top = (Wide{window[size]} * kBase + window[size - 1]) * kBase + window[size - 2];
    quotient[i] = std::min<Wide>(top / lead, kBase - 1);
    if (SubtractFrom(window, divisor, quotient[i])) {
      --quotient[i];
      AddTo(window, divisor);
    }
  }
  return quotient;
}

}  // namespace

BigInteger::BigInteger(Limbs limbs, bool negative) : limbs_(std::move(limbs)) {
  limbs_.resize(Trimmed(limbs_).size());
  negative_ = negative && !limbs_.empty();
  if (limbs_.capacity() >= kLeastToCharge) charge_.Set(limbs_.capacity() * sizeof(Limb));
}

BigInteger::BigInteger(std::int64_t value) : negative_(value < 0) {
  for (; value != 0; value /= kBase) limbs_.push_back(std::abs(value % kBase));
}

std::optional<BigInteger> BigInteger::Parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  if (text.empty() || !std::all_of(text.begin(), text.end(), IsDigit)) return std::nullopt;
  Limbs limbs = Zeros(text.size() / kLimbDigits + 1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    limbs[i / kLimbDigits] += (text[text.size() - 1 - i] - '0') * kPowersOfTen[i % kLimbDigits];
  }
  return BigInteger(std::move(limbs), negative);
}

std::size_t BigInteger::CountDigits() const {
  if (is_zero()) return 0;
  const auto* const above =
      std::upper_bound(kPowersOfTen.begin(), kPowersOfTen.end(), limbs_.back());
  return (limbs_.size() - 1) * kLimbDigits + (above - kPowersOfTen.begin());
}

std::string BigInteger::ToString() const {
  if (is_zero()) return "0";
  const std::size_t digits = CountDigits();
  RequireMemory(digits);
  std::string text(digits + (negative_ ? 1 : 0), '-');
  Limb limb = 0;
  for (std::size_t i = 0; i < digits; ++i, limb /= 10) {
    if (i % kLimbDigits == 0) limb = limbs_[i / kLimbDigits];
    text[text.size() - 1 - i] = static_cast<char>('0' + limb % 10);
  }
  return text;
}

std::optional<std::int64_t> BigInteger::ToInt64() const {
  if (limbs_.size() > 2) return std::nullopt;
  std::int64_t value = 0;
  for (std::size_t i = limbs_.size(); i-- > 0;) value = value * kBase + limbs_[i];
  return negative_ ? -value : value;
}

BigInteger BigInteger::operator-() const { return {limbs_, !negative_}; }

BigInteger BigInteger::Add(const BigInteger& other, bool other_negative) const {
  if (negative_ == other_negative) return {Sum(limbs_, other.limbs_), negative_};
  const bool smaller = Compare(limbs_, other.limbs_) < 0;
  Limbs rest = smaller ? other.limbs_ : limbs_;
  SubtractFrom(rest, smaller ? limbs_ : other.limbs_);
  return {std::move(rest), smaller ? other_negative : negative_};
}

BigInteger BigInteger::operator*(const BigInteger& other) const {
  return {Product(limbs_, other.limbs_), negative_ != other.negative_};
}

BigInteger BigInteger::operator/(const BigInteger& divisor) const {
  return {Quotient(limbs_, divisor.limbs_), negative_ != divisor.negative_};
}

BigInteger BigInteger::Shifted(std::int64_t digits) const {
  if (digits == 0 || is_zero()) return *this;
  const std::size_t whole = std::abs(digits) / kLimbDigits;
  const Limb factor = kPowersOfTen[std::abs(digits) % kLimbDigits];
  if (digits < 0) {
    return {ShortQuotient(View(limbs_).subspan(std::min(whole, limbs_.size())), factor), negative_};
  }
  Limbs shifted = Zeros(whole + limbs_.size() + 1);
  AddTo(std::span(shifted).subspan(whole), Product(limbs_, {&factor, 1}));
  return {std::move(shifted), negative_};
}

BigInteger BigInteger::Power(std::uint64_t exponent) const {
  if (exponent == 0) return BigInteger(1);
  const BigInteger root = Power(exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * *this;
}

// Newton's method from above, starting at the root of the first half of the digits.
BigInteger BigInteger::SquareRoot() const {
  if (is_zero()) return {};
  const auto dropped = static_cast<std::int64_t>(CountDigits() / 4);
  BigInteger root(32);
  if (dropped > 0) root = (Shifted(-2 * dropped).SquareRoot() + BigInteger(1)).Shifted(dropped);
  while (true) {
    BigInteger next = (root + *this / root) / BigInteger(2);
    if (next >= root) return root;
    root = std::move(next);
  }
}

std::strong_ordering BigInteger::operator<=>(const BigInteger& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  return negative_ ? Compare(other.limbs_, limbs_) : Compare(limbs_, other.limbs_);
}

}  // namespace shunt::commands
