#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shunt::runtime::quickjs {

struct Utf8Sequence {
  std::size_t size;  // If it is broken, of the part that could have begun a character.
  bool is_whole;
};

// `text` starts with a byte that is not ASCII.
inline Utf8Sequence MeasureSequence(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0xC2 || lead > 0xF4) return {1, false};
  const std::size_t wanted = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
  std::uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  std::uint8_t most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  std::size_t size = 1;
  for (; size < wanted && size < text.size(); ++size, least = 0x80, most = 0xBF) {
    const auto next = static_cast<std::uint8_t>(text[size]);
    if (next < least || next > most) break;
  }
  return {size, size == wanted};
}

// `text` with U+FFFD for each broken sequence, as node has it, or none if there is no need.
// QuickJS's own decoder would drop the characters that follow a stray byte.
inline std::optional<std::string> RepairUtf8(std::string_view text) {
  std::string repaired;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (static_cast<std::uint8_t>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    const auto [size, is_whole] = MeasureSequence(text.substr(at));
    if (!is_whole) {
      repaired.append(text.substr(copied, at - copied)).append("\uFFFD");
      copied = at + size;
    }
    at += size;
  }
  if (copied == 0) return std::nullopt;
  return std::move(repaired.append(text.substr(copied)));
}

}  // namespace shunt::runtime::quickjs
