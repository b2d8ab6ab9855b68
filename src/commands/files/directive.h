#pragma once

// The % directives in the formats of stat and find.

#include <string_view>

#include "toolkit/conversion.h"

namespace shunt::commands {

// Takes the flags, width and precision that follow a % in a format of stat or find. A dot without
// digits gives the precision `bare_precision`.
Conversion TakeModifiers(std::string_view& rest, std::size_t bare_precision = 0);

}  // namespace shunt::commands
