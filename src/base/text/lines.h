#pragma once

#include <string_view>

#include "base/text/lanes.h"
#include "base/text/scan.h"

namespace shunt {

// As text.rfind(byte). Most lines start within one look, which is quicker than a call.
template <typename Lanes = PortableLanes>
std::size_t FindLastNearByte(std::string_view text, char byte) {
  constexpr std::size_t kLook = 2 * kLaneCount;
  const std::uint64_t near =
      text.size() < kLook ? 0 : EqualIn64<Lanes>(&text[text.size() - kLook], byte);
  return near != 0 ? text.size() - 1 - std::countl_zero(near) : FindLastByte(text, byte);
}

// Calls `visit` with each line of `text`, without its delimiter. One comparison finds the ends of
// several, where a call for each would cost more than most tools spend on the line.
template <typename Visit>
void ForEachLine(std::string_view text, char delimiter, Visit visit) {
  constexpr std::size_t kStride = 2 * kLaneCount;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); at += kStride) {
    std::array<char, kStride> last;
    const char* bytes = &text[at];
    if (text.size() - at < kStride) {
      last.fill(static_cast<char>(~delimiter));
      text.copy(last.data(), kStride, at);
      bytes = last.data();
    }
    for (std::uint64_t ends = EqualIn64<PortableLanes>(bytes, delimiter); ends != 0;
         ends &= ends - 1) {
      const std::size_t end = at + std::countr_zero(ends);
      visit(std::string_view(&text[start], end - start));
      start = end + 1;
    }
  }
  if (start < text.size()) visit(text.substr(start));
}

}  // namespace shunt
