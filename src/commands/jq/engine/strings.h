#pragma once

// The strings of JSON and of jq's language.

#include <string_view>

#include "commands/jq/engine/pool.h"

namespace shunt::commands::jq {

// Consumes the inside of a string, up to its closing quote or a `\(`, and returns what it stands
// for. That may be a part of `text`.
std::string_view TakeStringContent(Pool& pool, std::string_view& text);
// In quotes.
void WriteString(PoolText& out, std::string_view text);

}  // namespace shunt::commands::jq
