#pragma once

// The escapes of $'...'. Any thread may call it.

#include <string>
#include <string_view>

namespace shunt::syntax {

// The value of $'text', which ends at the first NUL. Also what ${x@E} gives.
std::string DecodeAnsiQuotes(std::string_view text);

}  // namespace shunt::syntax
