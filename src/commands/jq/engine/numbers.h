#pragma once

// Numbers as jq 1.8 reads and prints them.

#include <string_view>

#include "commands/jq/engine/pool.h"

namespace shunt::commands::jq {

// Consumes the number that starts `text`, and returns its digits as jq prints them.
std::string_view TakeNumber(Pool& pool, std::string_view& text);
double ValueOfLiteral(std::string_view literal);
void WriteNumber(PoolText& out, double value);

}  // namespace shunt::commands::jq
