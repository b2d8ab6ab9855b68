#include "commands/sort/keys.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/text/text.h"
#include "commands/sort/derived_key.h"
#include "toolkit/context.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"

namespace shunt::commands::sort {
namespace {

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

std::size_t TakeCount(std::string_view& text, std::string_view complaint) {
  const std::string_view whole = text;
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::string_view digits = TakeDigits(text);
  if (digits.empty()) Die("{}: invalid count at start of {}", complaint, QuoteValue(whole));
  return ParseInteger<std::size_t>(digits).value_or(SIZE_MAX - 1);
}

void TakeLetters(std::string_view& text, char blank_letter, std::string& letters) {
  for (; !text.empty() && std::string_view("bdfghiMnRrV").contains(text.front());
       text.remove_prefix(1)) {
    letters += text.front() == 'b' ? blank_letter : text.front();
  }
}

// The end of `count` fields. With a separator, it stands on the last one.
// It goes on from `at`, where the first `field` have ended.
std::size_t SkipFields(std::string_view line, std::size_t count, std::optional<char> separator,
                       std::size_t field = 0, std::size_t at = 0) {
  for (; field < count && at < line.size(); ++field) {
    if (separator) {
      // A field is mostly too short for a call to pay.
      for (at += field == 0 ? 0 : 1; at < line.size() && line[at] != *separator;) ++at;
      continue;
    }
    at = SkipGaps(line, at);
    while (at < line.size() && !IsGap(line[at])) ++at;
  }
  return at;
}

std::weak_ordering CompareDecimals(const Decimal& left, const Decimal& right) {
  if (left.sign != right.sign) return left.sign <=> right.sign;
  const auto size = [](const Decimal& number) {
    return std::tuple(number.whole.size(), number.whole, number.fraction);
  };
  return left.sign < 0 ? size(right) <=> size(left) : size(left) <=> size(right);
}

}  // namespace

Key Key::Parse(std::string_view text) {
  const auto reject = [whole = text](std::string_view why) {
    Die("{}: invalid field specification {}", why, QuoteValue(whole));
  };
  const auto takes = [&text](char mark) {
    const bool found = text.starts_with(mark);
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto take_field = [&](std::string_view complaint) {
    const std::size_t field = TakeCount(text, complaint);
    if (field == 0) reject("field number is zero");
    return field - 1;
  };
  Key key;
  key.start_field = take_field("invalid number at field start");
  if (takes('.')) {
    key.start_character = TakeCount(text, "invalid number after '.'");
    if (key.start_character-- == 0) reject("character offset is zero");
  }
  TakeLetters(text, 'b', key.letters);
  if (takes(',')) {
    key.end_field = take_field("invalid number after ','");
    if (takes('.')) key.end_character = TakeCount(text, "invalid number after '.'");
    TakeLetters(text, 'B', key.letters);
  }
  if (!text.empty()) reject("stray character in field spec");
  return key;
}

void Key::Settle() {
  for (const char letter : std::string_view("VnhgMR")) kind = Has(letter) ? letter : kind;
  if (Has('i') || Has('d')) filter = Has('d') ? 'd' : 'i';
  folds = Has('f');
  reverses = Has('r');
  skips_start_blanks = Has('b');
  skips_end_blanks = Has('B');
  const std::array claims{Has('n'), Has('g'), Has('h'), Has('M'),
                          Has('V') || Has('R') || filter != 0};
  if (std::ranges::count(claims, true) <= 1) return;
  std::string named;
  for (const char letter : std::string_view("dfghiMnRV")) {
    if (Has(letter) && (letter != 'i' || filter == 'i')) named += letter;
  }
  Die("options '-{}' are incompatible", named);
}

Decimal::Decimal(std::string_view text) {
  text.remove_prefix(SkipGaps(text, 0));
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  while (text.starts_with('0')) text.remove_prefix(1);
  whole = TakeDigits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = TakeDigits(text);
    fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  }
  rest = text;
  if (!whole.empty() || !fraction.empty()) sign = is_negative ? -1 : 1;
}

std::string_view Ordering::Extract(const Key& key, std::string_view line) const {
  if (key.start_field == 0 && key.start_character == 0 && !key.skips_start_blanks &&
      key.end_field == Key::kLineEnd)
    return line;
  const std::size_t skipped = SkipFields(line, key.start_field, separator);
  const auto skip = [&](std::size_t count) {
    return count < key.start_field ? SkipFields(line, count, separator)
                                   : SkipFields(line, count, separator, key.start_field, skipped);
  };
  const auto position = [&](std::size_t field, std::size_t character, bool skips_blanks) {
    std::size_t at = skip(field);
    if (separator && field > 0 && at < line.size()) ++at;
    if (skips_blanks) at = SkipGaps(line, at);
    return at + std::min(character, line.size() - at);
  };
  const std::size_t start = position(key.start_field, key.start_character, key.skips_start_blanks);
  if (key.end_field == Key::kLineEnd) return line.substr(start);
  const std::size_t end = key.end_character == 0
                              ? skip(key.end_field + 1)
                              : position(key.end_field, key.end_character, key.skips_end_blanks);
  return line.substr(start, std::max(start, end) - start);
}

std::weak_ordering Ordering::Compare(std::string_view left, std::string_view right,
                                     std::size_t first) const {
  for (const Key& key : std::span(keys).subspan(first)) {
    const std::string_view a = Extract(key, left);
    const std::string_view b = Extract(key, right);
    const std::weak_ordering order = key.kind == 'n' ? CompareDecimals(Decimal(a), Decimal(b))
                                     : key.folds || key.is_derived()
                                         ? DeriveKey(key, a, salt) <=> DeriveKey(key, b, salt)
                                         : a <=> b;
    if (order != 0) return key.reverses ? 0 <=> order : order;
  }
  return std::weak_ordering::equivalent;
}

}  // namespace shunt::commands::sort
