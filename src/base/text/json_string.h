#pragma once

// Text as a JSON string, for code that has no JSON library. Any thread may call it.

#include <string>
#include <string_view>

namespace shunt {

// In quotes, for a tool that lays out its own JSON. Bytes above ASCII stay as they are, as in the
// real tools, even if they are not UTF-8.
std::string JsonString(std::string_view text);

}  // namespace shunt
