#pragma once

#include <vector>

#include "shunt/workspace.h"

namespace shunt::cli {

// What the tools need of this machine, and whether they find it.
std::vector<Finding> CheckTools();
// That, and what the default runtimes find.
std::vector<Finding> CheckMachine();

}  // namespace shunt::cli
