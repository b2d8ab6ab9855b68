#pragma once

#include <chrono>
#include <cstddef>

#include "workspace/config/value.h"

// Numbers above zero, with their units.

namespace shunt::workspace::config {

std::size_t ReadCount(const Value& value);
std::size_t ReadSize(const Value& value);
std::chrono::duration<double> ReadDuration(const Value& value);

}  // namespace shunt::workspace::config
