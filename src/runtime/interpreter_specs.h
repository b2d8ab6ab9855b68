#pragma once

// The options of python3 and node, so that policies can tell a script from its arguments. The specs
// last as long as the process.

#include "toolkit/command.h"

namespace shunt::runtime {

// The specs of python3 and node. They serve Command::Inspect(), whichever runtime gets the command.
const Command& PythonSpec();
const Command& NodeSpec();

}  // namespace shunt::runtime
