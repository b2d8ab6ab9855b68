#include "commands/sort/derived_key.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/text.h"
#include "toolkit/numbers.h"
#include "toolkit/version_order.h"

namespace shunt::commands::sort {
namespace {

char Upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

void AppendHighFirst(std::string& bytes, std::uint64_t value, int size) {
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
}

// The larger a negative number's size, the earlier it comes.
void Invert(std::string& bytes, std::size_t from) {
  for (char& byte : std::span(bytes).subspan(from)) byte = static_cast<char>(~byte);
}

// The unit counts for more than the number.
void AppendAmount(std::string& bytes, const Decimal& number) {
  constexpr std::string_view kUnits = "KMGTPEZY";
  const char letter = number.rest.empty() ? ' ' : number.rest.front();
  const std::size_t unit = kUnits.find(letter == 'k' ? 'K' : letter) + 1;
  bytes += static_cast<char>('0' + number.sign * static_cast<int>(unit + 1));
  AppendNumberKey(bytes, number.whole);
  bytes.append(number.fraction) += '\0';
  if (number.sign < 0) Invert(bytes, 1);
}

// What is no number comes first, then NaN.
void AppendFloat(std::string& bytes, std::string_view text) {
  const std::optional<long double> value = TakeFloat(text);
  if (!value) return;
  if (std::isnan(*value)) return bytes.push_back(std::signbit(*value) ? 1 : 0);
  const int sign = *value < 0 ? -1 : *value > 0 ? 1 : 0;
  bytes += static_cast<char>('0' + (std::isinf(*value) ? 2 * sign : sign));
  if (sign == 0 || std::isinf(*value)) return;
  int exponent = 0;
  long double digits = std::frexp(std::abs(*value), &exponent);
  AppendHighFirst(bytes, exponent + 0x8000, 2);
  for (int bits = 0; bits < std::numeric_limits<long double>::digits; bits += 32) {
    const auto part = static_cast<std::uint32_t>(digits *= 0x1p32L);
    AppendHighFirst(bytes, part, 4);
    digits -= part;
  }
  if (sign < 0) Invert(bytes, 1);
}

void AppendMonth(std::string& bytes, std::string_view text) {
  constexpr std::array<std::string_view, 12> kMonths{"JAN", "FEB", "MAR", "APR", "MAY", "JUN",
                                                     "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"};
  std::string name(text.substr(SkipGaps(text, 0), 3));
  std::ranges::transform(name, name.begin(), Upper);
  const auto* month = std::ranges::find(kMonths, name);
  if (month != kMonths.end()) bytes += static_cast<char>(month - kMonths.begin());
}

std::string Transform(const Key& key, std::string_view text) {
  std::string kept;
  for (const char c : text) {
    if (key.filter == 'd' && !IsAlnum(c) && !IsGap(c)) continue;
    if (key.filter == 'i' && (c < ' ' || c > '~')) continue;
    kept += key.folds ? Upper(c) : c;
  }
  return kept;
}

}  // namespace

std::string DeriveKey(const Key& key, std::string_view text, const std::string& salt) {
  const bool is_changed = key.folds || key.filter != 0;
  std::string changed = is_changed ? Transform(key, text) : "";
  if (is_changed && key.kind == 0) return changed;
  if (is_changed) text = changed;
  std::string bytes;
  switch (key.kind) {
    case 'g': AppendFloat(bytes, text); break;
    case 'h': AppendAmount(bytes, Decimal(text)); break;
    case 'M': AppendMonth(bytes, text); break;
    case 'V': AppendVersionKey(bytes, text); break;
    case 'R': AppendHighFirst(bytes, StringHash()(salt + std::string(text)), 8); [[fallthrough]];
    default: bytes += text;
  }
  return bytes;
}

}  // namespace shunt::commands::sort
