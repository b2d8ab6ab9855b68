#pragma once

#include "cli/line_runner.h"

namespace shunt::cli {

// Runs each line of stdin as it arrives, and returns the status of the last.
int RunStdinLines(LineRunner& runner);

}  // namespace shunt::cli
