// What the text of a date says, before it is applied to the current time.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/io/file_info.h"
#include "toolkit/dates/tokens.h"

namespace shunt::dates {

struct Items {
  struct Day {
    std::optional<std::int64_t> year;
    std::int64_t month;
    std::int64_t day;
  };
  struct Time {
    std::int64_t hour = 0;
    std::int64_t minute = 0;
    std::int64_t second = 0;
    std::int64_t nanoseconds = 0;
  };
  struct Weekday {
    std::int64_t number;
    std::int64_t ordinal;
  };
  struct Shift {
    std::int64_t months = 0;
    std::int64_t days = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
  };
  struct Zone {
    std::int64_t offset;
    bool is_local = false;  // The session's zone must have this offset at that time.
  };

  std::optional<FileTime> instant;  // From @SECONDS, which stands alone.
  std::optional<Day> day;
  std::optional<Time> time;
  std::optional<Weekday> weekday;
  std::optional<Shift> shift;
  std::optional<Zone> zone;
};

// Nothing if the tokens are no date, or give one item twice.
std::optional<Items> ParseItems(std::span<const Token> tokens);

}  // namespace shunt::dates
