// The words and numbers of a date.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/formats/time_zone.h"

namespace shunt::dates {

enum class Kind : std::uint8_t {
  kEnd,
  kUnknown,
  kUnsigned,
  kSigned,
  kDecimal,    // `value` is rounded down, and `nanoseconds` is the rest.
  kMonth,      // From 1.
  kWeekday,    // From 0 for Sunday.
  kMeridian,   // The hours that it adds.
  kOrdinal,    // Also last, this and next.
  kDayShift,   // Such as yesterday.
  kDirection,  // -1 for ago, 1 for hence.
  kMonthUnit,  // In months, and likewise the next three.
  kDayUnit,
  kMinuteUnit,
  kSecondUnit,
  kZone,  // In seconds east of Greenwich, and likewise the next two.
  kSummerZone,
  kLocalZone,  // An abbreviation of the session's own zone.
  kDst,
  kLetterT,
  kAt,
  kColon,
  kComma,
  kSlash,
};

struct Token {
  Kind kind = Kind::kEnd;
  std::int64_t value = 0;
  std::size_t digits = 0;
  bool has_minus = false;
  std::int32_t nanoseconds = 0;
};

// `zone` and `now` tell which abbreviations are local.
std::vector<Token> Tokenize(std::string_view text, const TimeZone& zone, std::int64_t now);

}  // namespace shunt::dates
