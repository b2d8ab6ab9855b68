#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string_view>

// Numbers in options, as GNU's tools read them: blanks and a plus sign may come first.

namespace shunt {

enum class NumberError { kInvalid, kBadSuffix, kTooLarge };

// The letters that may follow a number. K, M, G and so on are powers of 1024, also as KiB, and
// powers of 1000 as KB. b is 512, w is 2 and c is 1. A suffix alone stands for one of its unit.
inline constexpr std::string_view kNoSuffixes;
inline constexpr std::string_view kSizeSuffixes = "bkKmMGTPEZY";

std::expected<std::uint64_t, NumberError> ParseCount(std::string_view text,
                                                     std::string_view suffixes = kNoSuffixes);

struct CountRange {
  std::uint64_t least = 0;
  std::uint64_t most = UINT64_MAX;
};

// Dies with "COMPLAINT: ‘TEXT’", followed by the reason if the number is out of range.
std::uint64_t ParseCountOrDie(std::string_view text, std::string_view complaint,
                              std::string_view suffixes = kNoSuffixes, CountRange range = {});

// The longest start of `text` that strtold(3) takes in the C locale, which is removed from it.
std::optional<long double> TakeFloat(std::string_view& text);
// The same for all of `text`.
std::optional<long double> ParseFloat(std::string_view text);

}  // namespace shunt
