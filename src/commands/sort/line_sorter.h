#pragma once

#include <string_view>
#include <vector>

#include "commands/sort/keys.h"

namespace shunt::commands::sort {

// Lines that compare equal keep their order.
void SortLines(std::vector<std::string_view>& lines, const Ordering& ordering);

}  // namespace shunt::commands::sort
