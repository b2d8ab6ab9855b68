#pragma once

#include <cstdint>
#include <span>

#include "commands/awk/value.h"

namespace shunt::commands::awk {

// The order in which gawk's `for (key in array)` visits `keys`, had they been inserted in turn, as
// indexes into `keys`. No standard promises it, but the expected output of many scripts depends on
// it. Integer keys are numbers, and the others strings.
Vector<std::uint32_t> VisitingOrder(Heap& heap, std::span<const Value> keys);

}  // namespace shunt::commands::awk
