#pragma once

// Ids that cannot be guessed. Any thread may call these.

#include <cstddef>
#include <string>

namespace shunt {

// That many unpredictable bytes, as twice as many digits.
std::string RandomHex(std::size_t bytes);

// A version 7 UUID, which starts with the time.
std::string NewUuid();

}  // namespace shunt
