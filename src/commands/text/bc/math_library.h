#pragma once

#include "commands/text/bc/code.h"

namespace shunt::commands::bc {

// Defines the functions of -l: s, c, a, l, e and j.
void DefineMathLibrary(Program& program);

}  // namespace shunt::commands::bc
