#pragma once

#include <cstddef>
#include <string>

namespace shunt {

// That many unpredictable bytes, as twice as many digits.
std::string RandomHex(std::size_t bytes);

// A version 7 UUID, which starts with the time.
std::string NewUuid();

}  // namespace shunt
