#pragma once

#include "cli/line_runner.h"

namespace shunt::cli {

// Prompts for lines until Ctrl-D or `exit`, and returns the status of the last.
int RunTerminal(LineRunner& runner);

}  // namespace shunt::cli
