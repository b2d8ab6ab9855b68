#pragma once

// Every in-process tool, by name. The specs last as long as the process. Any thread may call these.

#include <string_view>
#include <vector>

#include "toolkit/command.h"

namespace shunt::commands {

// The in-process command of this name, or null. Its spec is built on first use.
const Command* Find(std::string_view name);

// Sorted.
std::vector<std::string_view> Names();

}  // namespace shunt::commands
