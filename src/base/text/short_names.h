#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

namespace shunt {

// As a.compare(b), for names, which are too short to repay a call to memcmp(3).
inline int CompareShort(std::string_view a, std::string_view b) {
  constexpr std::size_t kShort = 16;
  const std::size_t common = std::min(a.size(), b.size());
  if (common > kShort) return a.compare(b);
  for (std::size_t at = 0; at < common; ++at) {
    if (a[at] != b[at])
      return static_cast<unsigned char>(a[at]) - static_cast<unsigned char>(b[at]);
  }
  return a.size() == b.size() ? 0 : a.size() < b.size() ? -1 : 1;
}

inline bool IsSameShort(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CompareShort(a, b) == 0;
}

// Each comparison takes a few instructions, and no call.
template <std::size_t... kSizes>
[[gnu::always_inline]] inline bool IsOneOf(std::string_view word, const char (&... texts)[kSizes]) {
  return ((word.size() == kSizes - 1 && std::memcmp(word.data(), texts, kSizes - 1) == 0) || ...);
}

}  // namespace shunt
