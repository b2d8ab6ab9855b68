#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.h"

// What sort compares, and how.

namespace shunt::commands::sort {

inline bool IsGap(char c) { return IsBlank(c) || c == '\n'; }

inline std::size_t SkipGaps(std::string_view text, std::size_t at) {
  while (at < text.size() && IsGap(text[at])) ++at;
  return at;
}

struct Key {
  static constexpr std::size_t kLineEnd = SIZE_MAX;

  // The argument of -k.
  static Key Parse(std::string_view text);

  bool Has(char letter) const { return letters.contains(letter); }
  // Whether it takes DeriveKey() to put texts in its order.
  bool is_derived() const { return filter != 0 || (kind != 0 && kind != 'n'); }
  // Works out the members below from `letters`, and dies if those do not go together.
  void Settle();

  // Fields and characters count from 0, but for `end_character`, where 0 is the field's end.
  std::size_t start_field = 0;
  std::size_t start_character = 0;
  std::size_t end_field = kLineEnd;
  std::size_t end_character = 0;
  std::string letters;  // Its ordering options. 'B' is a 'b' after the end.

  char kind = 0;    // One of "gMhnRV", or 0 for text.
  char filter = 0;  // 'd', 'i' or 0.
  bool folds = false;
  bool reverses = false;
  bool skips_start_blanks = false;
  bool skips_end_blanks = false;
};

// A number as -n reads it, without leading and trailing zeros.
struct Decimal {
  explicit Decimal(std::string_view text);

  int sign = 0;
  std::string_view whole;
  std::string_view fraction;
  std::string_view rest;
};

struct Ordering {
  std::string_view Extract(const Key& key, std::string_view line) const;
  // By the keys from `first` on.
  std::weak_ordering Compare(std::string_view left, std::string_view right,
                             std::size_t first = 0) const;

  std::vector<Key> keys;  // The comparison of last resort is one too.
  std::optional<char> separator;
  std::string salt;  // For -R.
};

}  // namespace shunt::commands::sort
