// Variables as text that the shell can read again.
#pragma once

#include <string>
#include <string_view>

#include "shell/variables/store.h"

namespace shunt::shell {

// Such as "ar".
std::string AttributeLetters(unsigned attributes);
// Bare if that is safe, as it stands between the brackets of a listed associative array.
std::string QuoteKey(std::string_view key);
// ([0]="a" [1]="b")
std::string FormatArray(const Variable& variable);
// declare -x name="value"
std::string FormatDeclaration(const Variable& variable);
// name=value, for a variable that is set.
std::string FormatAssignment(const Variable& variable);

}  // namespace shunt::shell
