// What declare, typeset, local, export and readonly share.
#pragma once

#include <span>
#include <string>

#include "shell/builtins/builtin.h"

namespace shunt::shell {

// The options of one call.
struct Declaration {
  unsigned on = 0;   // The attributes to give,
  unsigned off = 0;  // and to take away.
  bool functions = false;
  bool only_names = false;  // -F
  bool print = false;
  bool global = false;
  bool inherit = false;
  bool in_place = false;  // export and readonly act on a variable in whichever scope it is.
  std::span<const std::string> operands;
};

// Declares the variable of an operand: name, name=value, name[subscript]+=value and so on.
bool DeclareVariable(Invocation& call, const Declaration& declaration, const std::string& operand);

}  // namespace shunt::shell
