#include "commands/text/numfmt/convert.h"

#include <cmath>

#include "base/io/memory_stream.h"
#include "base/io/output.h"
#include "base/result.h"
#include "base/text/text.h"
#include "toolkit/conversion.h"
#include "toolkit/quote.h"

namespace shunt::commands::numfmt {
namespace {

constexpr std::string_view kPrefixes = "KMGTPEZY";
constexpr std::size_t kMostDigits = 27;
constexpr std::size_t kExactDigits = 18;

struct Quantity {
  long double value = 0;
  std::size_t precision = 0;
};

long double Power(long double base, std::size_t exponent) {
  long double power = 1;
  for (; exponent > 0 && std::isfinite(power); --exponent) power *= base;
  return power;
}

// Divides `value` by `base` until it is smaller, and returns how often.
std::size_t Reduce(long double& value, long double base) {
  std::size_t power = 0;
  for (; std::isfinite(value) && std::abs(value) >= base; ++power) value /= base;
  return power;
}

long double Round(long double value, std::size_t digits, Rounding rounding) {
  const long double factor = Power(10, digits);
  value *= factor;
  if (rounding == Rounding::kFromZero) rounding = value < 0 ? Rounding::kDown : Rounding::kUp;
  const long double whole = rounding == Rounding::kUp        ? std::ceil(value)
                            : rounding == Rounding::kDown    ? std::floor(value)
                            : rounding == Rounding::kNearest ? std::round(value)
                                                             : std::trunc(value);
  return whole == 0 ? 0 : whole / factor;
}

std::string Print(long double value, const Conversion& conversion) {
  CaptureStream text;
  Output out(text);
  WriteFloat(out, conversion, value);
  out.Flush();
  return text.Take();
}

// Removes the digits that start `rest`.
Expected<Quantity> TakeDigits(std::string_view& rest, std::string_view whole) {
  Quantity digits;
  for (std::size_t significant = 0; !rest.empty() && IsDigit(rest[0]); rest.remove_prefix(1)) {
    digits.value = digits.value * 10 + (rest[0] - '0');
    ++digits.precision;
    if (digits.value != 0 && ++significant > kMostDigits) {
      return Fail("value too large to be converted: {}", QuoteValue(whole));
    }
  }
  return digits;
}

Expected<Quantity> TakeDecimal(std::string_view& rest) {
  const std::string_view text = rest;
  const bool negative = rest.starts_with('-');
  if (negative) rest.remove_prefix(1);
  Quantity last = SHUNT_TRY(TakeDigits(rest, text));
  Quantity number{last.value};
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    last = SHUNT_TRY(TakeDigits(rest, text));
    number = {number.value + last.value / Power(10, last.precision), last.precision};
  }
  if (last.precision == 0) return Fail("invalid number: {}", QuoteValue(text));
  if (negative) number.value = -number.value;
  return number;
}

Expected<Quantity> Parse(std::string_view text, Units units) {
  std::string_view rest = text;
  Quantity number = SHUNT_TRY(TakeDecimal(rest));
  while (!rest.empty() && IsBlank(rest[0])) rest.remove_prefix(1);
  const std::size_t power = rest.empty() ? 0 : kPrefixes.find(rest[0]) + 1;
  bool has_i = false;
  if (!rest.empty()) {
    if (power == 0) return Fail("invalid suffix in input: {}", QuoteValue(text));
    if (units == Units::kNone) {
      return Fail("rejecting suffix in input: {} (consider using --from)", QuoteValue(text));
    }
    has_i = (units == Units::kAuto || units == Units::kIecWithI) && rest.substr(1).starts_with('i');
    rest.remove_prefix(has_i ? 2 : 1);
    number = {number.value * Power(has_i || units == Units::kIec ? 1024 : 1000, power)};
  }
  if (units == Units::kIecWithI && !has_i) {
    return Fail("missing 'i' suffix in input: {} (e.g Ki/Mi/Gi)", QuoteValue(text));
  }
  if (rest.empty()) return number;
  return Fail("invalid suffix in input {}: {}", QuoteValue(text), QuoteValue(rest));
}

Expected<void> CheckSize(Quantity number, Units units) {
  const auto shown = [&] { return Print(number.value, {.precision = {}, .letter = 'g'}); };
  long double leading = number.value;
  const std::size_t magnitude = Reduce(leading, 10);
  if (units == Units::kNone && magnitude + number.precision > kExactDigits) {
    if (number.precision == 0) {
      return Fail("value too large to be printed: '{}' (consider using --to)", shown());
    }
    return Fail("value/precision too large to be printed: '{}/{}' (consider using --to)", shown(),
                number.precision);
  }
  if (magnitude < kMostDigits) return {};
  return Fail("value too large to be printed: '{}' (cannot handle values > 999Y)", shown());
}

std::string Format(Quantity number, const Notation& notation) {
  Conversion conversion{.zero_padded = true,
                        .width = notation.zero_padding,
                        .precision = number.precision,
                        .letter = 'f'};
  if (notation.to == Units::kNone) {
    return Print(Round(number.value, number.precision, notation.rounding), conversion);
  }
  const long double base = notation.to == Units::kSi ? 1000 : 1024;
  long double value = number.value;
  std::size_t power = Reduce(value, base);
  const std::size_t usual_digits = std::abs(value) < 10 ? 1 : 0;
  const std::size_t digits =
      notation.precision ? std::min(3 * power, *notation.precision) : usual_digits;
  value = Round(value, digits, notation.rounding);
  power += Reduce(value, base);
  conversion.precision = notation.precision.value_or(power > 0 && std::abs(value) < 10 ? 1 : 0);
  std::string text = Print(value, conversion);
  if (power > 0) text += power <= kPrefixes.size() ? kPrefixes.substr(power - 1, 1) : "(error)";
  if (power > 0 && notation.to == Units::kIecWithI) text += 'i';
  return text;
}

}  // namespace

Expected<std::string> Convert(std::string_view text, const Notation& notation) {
  if (text.size() > notation.suffix.size() && text.ends_with(notation.suffix)) {
    text.remove_suffix(notation.suffix.size());
  }
  while (!text.empty() && IsBlank(text[0])) text.remove_prefix(1);
  Quantity number = SHUNT_TRY(Parse(text, notation.from));
  number.value = number.value * notation.from_size / notation.to_size;
  number.precision = notation.precision.value_or(number.precision);
  SHUNT_TRY(CheckSize(number, notation.to));
  return Format(number, notation) + notation.suffix;
}

}  // namespace shunt::commands::numfmt
