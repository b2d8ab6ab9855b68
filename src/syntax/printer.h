// Turns a tree back into text, laid out as bash does.
#pragma once

#include <string>
#include <string_view>

#include "syntax/tree.h"

namespace shunt::syntax {

// As `declare -f` and `type` show it, without a final newline.
std::string PrintFunction(const Function& function);
// "() { ... }": the value of an exported function's variable.
std::string PrintExportedFunction(const Function& function);
// What stands between the parentheses of $( ).
std::string PrintSubstitution(const Command& command);
// As `jobs` and $BASH_COMMAND show it.
std::string PrintCommand(const Command& command);
// The first line of a for, select or case command, as `set -x` shows it.
std::string PrintHeading(const Command& command);

}  // namespace shunt::syntax
