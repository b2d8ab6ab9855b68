#pragma once

#include "cli/arguments.h"

namespace shunt::cli {

// `shunt asks`. Returns the exit status.
int RunAsks(const Arguments& arguments);

}  // namespace shunt::cli
