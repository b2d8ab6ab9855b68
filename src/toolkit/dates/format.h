#pragma once

// A time as `date +FORMAT` prints it.

#include <optional>
#include <string>
#include <string_view>

#include "base/formats/time_zone.h"
#include "base/io/file_info.h"

namespace shunt {

// As GNU's `date +FORMAT`: strftime(3) with %N, %q, %:z and the + flag. Nothing if the year does
// not fit.
std::optional<std::string> FormatDate(std::string_view format, FileTime time, const TimeZone& zone);

}  // namespace shunt
