#pragma once

// A time as `date -d` reads it.

#include <optional>
#include <string_view>

#include "base/formats/time_zone.h"
#include "base/io/file_info.h"

namespace shunt {

// A date as GNU's `date -d`, `touch -d` and `find -newermt` take it, such as "2024-03-01 10:00
// UTC", "last friday", "2 hours ago" or "@1700000000". Nothing if it is not valid.
std::optional<FileTime> ParseDate(std::string_view text, FileTime now, const TimeZone& zone);

}  // namespace shunt
