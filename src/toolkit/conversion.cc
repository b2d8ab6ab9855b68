#include "toolkit/conversion.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <string>

#include "base/text/unicode.h"

namespace shunt {
namespace {

// A number in the pieces between which zeros may go.
struct Field {
  std::string_view prefix;
  std::size_t zeros_before = 0;
  std::string_view digits;
  std::size_t zeros_after = 0;
  std::string_view exponent;
};

std::size_t WriteField(Output& out, const Conversion& conversion, const Field& field,
                       bool takes_zeros) {
  const std::size_t size = field.prefix.size() + field.zeros_before + field.digits.size() +
                           field.zeros_after + field.exponent.size();
  const std::size_t padding = conversion.width - std::min(size, conversion.width);
  const bool with_zeros = takes_zeros && conversion.zero_padded && !conversion.left_aligned;
  if (!conversion.left_aligned && !with_zeros) out.Repeat(' ', padding);
  out.Write(field.prefix);
  out.Repeat('0', field.zeros_before + (with_zeros ? padding : 0));
  out.Write(field.digits);
  out.Repeat('0', field.zeros_after);
  out.Write(field.exponent);
  if (conversion.left_aligned) out.Repeat(' ', padding);
  return size + padding;
}

std::string_view Sign(const Conversion& conversion, bool negative) {
  if (negative) return "-";
  if (conversion.plus) return "+";
  return conversion.space ? " " : "";
}

std::string FormatMagnitude(const Conversion& conversion, int precision, long double value) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string format =
      std::string(conversion.alternate ? "%#.*L" : "%.*L") + conversion.letter;
  constexpr int kLongestWholePart = 5000;
  std::string text(std::max(precision, 0) + (value < 1e30L ? 48 : kLongestWholePart), '\0');
  const locale_t before = uselocale(kPlain);
  const int size = std::snprintf(text.data(), text.size(), format.c_str(), precision, value);
  uselocale(before);
  text.resize(std::max(size, 0));
  return text;
}

}  // namespace

bool Conversion::AddFlag(char flag) {
  switch (flag) {
    case '-': return left_aligned = true;
    case '+': return plus = true;
    case ' ': return space = true;
    case '#': return alternate = true;
    case '0': return zero_padded = true;
    case '\'': return grouped = true;
    default: return false;
  }
}

std::size_t WriteString(Output& out, const Conversion& conversion, std::string_view text) {
  if (conversion.precision) text = text.substr(0, *conversion.precision);
  if (conversion.width > text.size()) return WriteField(out, conversion, {.digits = text}, false);
  out.Write(text);
  return text.size();
}

std::size_t WriteInteger(Output& out, const Conversion& conversion, std::uint64_t value) {
  const char letter = conversion.letter;
  const int base = letter == 'o' ? 8 : (letter == 'x' || letter == 'X') ? 16 : 10;
  Field field;
  if (letter == 'd' || letter == 'i') {
    const bool negative = static_cast<std::int64_t>(value) < 0;
    field.prefix = Sign(conversion, negative);
    if (negative) value = -value;
  }
  if (base == 16 && conversion.alternate && value != 0) field.prefix = letter == 'x' ? "0x" : "0X";

  std::array<char, 24> buffer;
  char* const start = buffer.data();
  char* const end =
      value == 0 ? start : std::to_chars(start, start + buffer.size(), value, base).ptr;
  if (letter == 'X') std::transform(start, end, start, [](char c) { return ToUpper(char32_t(c)); });
  field.digits = {start, end};
  const std::size_t least = conversion.precision.value_or(1);
  field.zeros_before = least - std::min(least, field.digits.size());
  if (base == 8 && conversion.alternate && field.zeros_before == 0) field.zeros_before = 1;
  return WriteField(out, conversion, field, !conversion.precision);
}

std::size_t WriteFloat(Output& out, const Conversion& conversion, long double value) {
  // No long double has more digits than this that are not zero.
  constexpr std::size_t kMostDigits = 17000;
  const std::size_t precision = std::min(conversion.precision.value_or(0), kMostDigits);
  const std::string text = FormatMagnitude(
      conversion, conversion.precision ? static_cast<int>(precision) : -1, std::fabs(value));
  std::string prefix(Sign(conversion, std::signbit(value)));
  if (!std::isfinite(value)) return WriteField(out, conversion, {prefix, 0, text}, false);

  const char32_t kind = ToLower(char32_t(conversion.letter));
  std::string_view digits = text;
  if (kind == 'a') {
    prefix += digits.substr(0, 2);
    digits.remove_prefix(2);
  }
  const std::size_t end = std::min(digits.find_first_of(kind == 'a' ? "pP" : "eE"), digits.size());
  const bool keeps_zeros = kind != 'g' || conversion.alternate;
  const std::size_t zeros = keeps_zeros ? conversion.precision.value_or(0) - precision : 0;
  return WriteField(out, conversion, {prefix, 0, digits.substr(0, end), zeros, digits.substr(end)},
                    true);
}

}  // namespace shunt
