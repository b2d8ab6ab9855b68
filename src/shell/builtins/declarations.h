// The builtins that declare, list and remove variables and functions.
#pragma once

#include "shell/builtins/builtin.h"

namespace shunt::shell {

// declare.cc
int DeclareBuiltin(Invocation& call);  // Also typeset.
int LocalBuiltin(Invocation& call);
int ExportBuiltin(Invocation& call);
int ReadonlyBuiltin(Invocation& call);

// unset.cc
int UnsetBuiltin(Invocation& call);

// let.cc
int LetBuiltin(Invocation& call);

}  // namespace shunt::shell
