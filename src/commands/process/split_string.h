#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "toolkit/process.h"

namespace shunt::commands {

// The words of `env -S TEXT`. Dies on a mistake.
std::vector<std::string> SplitString(std::string_view text, const Environment& env);

}  // namespace shunt::commands
