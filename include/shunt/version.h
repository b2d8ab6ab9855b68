#pragma once

#include <string_view>

namespace [[gnu::visibility("default")]] shunt {

inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace shunt
