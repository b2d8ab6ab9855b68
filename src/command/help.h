#pragma once

#include <string>

#include "command/command.h"

namespace shunt {

// Such as "-n, --lines=NUM". Without a letter, it starts with blanks in that place.
std::string Spellings(const Option& option);

}  // namespace shunt
