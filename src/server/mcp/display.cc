#include "server/mcp/display.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>

namespace shunt::server::mcp {
namespace {

constexpr std::size_t kEscapeSize = 4;

// One character, or one byte to escape.
struct Unit {
  bool is_escaped() const { return shown != bytes; }

  std::size_t bytes;
  std::size_t shown;
};

Unit FirstUnit(std::string_view bytes) {
  const auto* start = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  if (*start > 0 && *start < 0x80) return {1, 1};
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(start, static_cast<utf8proc_ssize_t>(bytes.size()), &code);
  if (size <= 1) return {1, kEscapeSize};
  return {static_cast<std::size_t>(size), static_cast<std::size_t>(size)};
}

}  // namespace

Census TakeCensus(std::string_view bytes) {
  Census census{.bytes = bytes.size()};
  while (!bytes.empty()) {
    const Unit unit = FirstUnit(bytes);
    census.escaped += unit.is_escaped() ? 1 : 0;
    census.multibyte += unit.bytes > 1 ? 1 : 0;
    census.shown += unit.shown;
    bytes.remove_prefix(unit.bytes);
  }
  return census;
}

std::string Show(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const Unit unit = FirstUnit(bytes);
    if (unit.is_escaped()) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else {
      text += bytes.substr(0, unit.bytes);
    }
    bytes.remove_prefix(unit.bytes);
  }
  return text;
}

std::string_view Head(std::string_view bytes, std::size_t room) {
  std::size_t size = 0;
  while (size < bytes.size()) {
    const Unit unit = FirstUnit(bytes.substr(size));
    if (unit.shown > room) break;
    room -= unit.shown;
    size += unit.bytes;
  }
  return bytes.substr(0, size);
}

std::string_view Tail(std::string_view bytes, std::size_t room) {
  // The extra bytes hold any character that the first cut splits, so the loop drops its remains.
  bytes.remove_prefix(bytes.size() - std::min(bytes.size(), room + kEscapeSize));
  for (std::size_t shown = TakeCensus(bytes).shown; shown > room;) {
    const Unit unit = FirstUnit(bytes);
    shown -= unit.shown;
    bytes.remove_prefix(unit.bytes);
  }
  return bytes;
}

std::string Abridge(std::string_view bytes, std::size_t room) {
  const std::string_view head = Head(bytes, room);
  if (head.size() == bytes.size()) return Show(bytes);
  return fmt::format("{}[cut: {} more bytes]", Show(head), bytes.size() - head.size());
}

std::string Unescape(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned value = 0;
    if (text.starts_with("\\x") && text.size() >= kEscapeSize)
      std::from_chars(text.data() + 2, text.data() + kEscapeSize, value, 16);
    const bool is_escape = value >= 0x80;
    bytes += is_escape ? static_cast<char>(value) : text.front();
    text.remove_prefix(is_escape ? kEscapeSize : 1);
  }
  return bytes;
}

}  // namespace shunt::server::mcp
