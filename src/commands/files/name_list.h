#pragma once

// File names that come from a file, in place of operands.

#include <string>
#include <string_view>
#include <vector>

#include "toolkit/context.h"

namespace shunt::commands {

// The names in a file that an option gives.
struct NameList {
  // "-" is stdin. Lines may end in CRLF. Dies if the file cannot be read.
  NameList(Context& ctx, std::string_view path, char delimiter);

  std::vector<std::string> names;
  MemoryCharge charge;
};

}  // namespace shunt::commands
