#include "base/text/json_string.h"

#include <fmt/core.h>

namespace shunt {

std::string JsonString(std::string_view text) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  std::string json = "\"";
  for (const char byte : text) {
    if (const std::size_t named = kNamed.find(byte); named != std::string_view::npos) {
      json += {'\\', "\"\\bfnrt"[named]};
    } else if (static_cast<unsigned char>(byte) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      json += byte;
    }
  }
  return json + '"';
}

}  // namespace shunt
