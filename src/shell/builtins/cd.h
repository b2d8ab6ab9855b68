#pragma once

#include <string_view>

#include "shell/builtins/builtin.h"

namespace shunt::shell {

// Does all that `cd OPERAND` does. If it fails, it has said why.
bool ChangeDirectory(Invocation& call, std::string_view operand, bool physical);

}  // namespace shunt::shell
