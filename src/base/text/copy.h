#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace shunt {

// As memmove(3). A field or a number takes two moves here, where a call would take most of the
// time.
inline void CopyShort(char* to, std::string_view bytes) {
  const auto both_ends = [&]<typename Word>(Word first) {
    Word last{};
    std::memcpy(&first, bytes.data(), sizeof first);
    std::memcpy(&last, bytes.end() - sizeof last, sizeof last);
    std::memcpy(to, &first, sizeof first);
    std::memcpy(to + bytes.size() - sizeof last, &last, sizeof last);
  };
  if (bytes.size() > 16) {
    std::memmove(to, bytes.data(), bytes.size());
  } else if (bytes.size() >= 8) {
    both_ends(std::uint64_t{});
  } else if (bytes.size() >= 4) {
    both_ends(std::uint32_t{});
  } else if (bytes.size() >= 2) {
    both_ends(std::uint16_t{});
  } else if (!bytes.empty()) {
    *to = bytes.front();
  }
}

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

}  // namespace shunt
