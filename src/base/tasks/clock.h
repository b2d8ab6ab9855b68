#pragma once

// The monotonic clock, and deadlines on it.

#include <algorithm>
#include <chrono>

namespace shunt {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline constexpr Deadline kNever = Deadline::max();

// Saturates, so an infinite or absurd duration means never.
inline Deadline After(std::chrono::duration<double> wait, Deadline start = Clock::now()) {
  constexpr std::chrono::duration<double> kCentury{100.0 * 365 * 24 * 3600};
  if (!(wait < kCentury)) return kNever;
  return start + std::chrono::ceil<Clock::duration>(std::max(wait, wait.zero()));
}

}  // namespace shunt
