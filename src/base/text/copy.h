#pragma once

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

}  // namespace shunt
