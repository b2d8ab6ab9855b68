#pragma once

#include <chrono>
#include <cstdint>

namespace shunt {

// Seconds since the Unix epoch, to the microsecond.
inline double UnixTime() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration<double>(std::chrono::floor<std::chrono::microseconds>(now)).count();
}

// For storing a time or a duration.
inline std::int64_t ToMilliseconds(double seconds) {
  return static_cast<std::int64_t>(seconds * std::milli::den);
}
inline std::int64_t UnixMilliseconds() { return ToMilliseconds(UnixTime()); }

}  // namespace shunt
