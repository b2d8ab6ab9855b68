#pragma once

// The --help and the manual of a command, from its spec.

#include <string>

#include "toolkit/command.h"

namespace shunt {

// Such as "-n, --lines=NUM". Without a letter, it starts with blanks in that place.
std::string Spellings(const Option& option);

}  // namespace shunt
