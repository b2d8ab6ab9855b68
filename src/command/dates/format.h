#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file_info.h"
#include "base/time_zone.h"

namespace shunt {

// As GNU's `date +FORMAT`: strftime(3) with %N, %q, %:z and the + flag. Nothing if the year does
// not fit.
std::optional<std::string> FormatDate(std::string_view format, FileTime time, const TimeZone& zone);

}  // namespace shunt
