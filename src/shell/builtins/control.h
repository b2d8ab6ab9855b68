// The builtins that are part of the interpreter: they run commands, or act on traps and jobs.
#pragma once

#include "shell/builtins/builtin.h"

namespace shunt::shell {

// flow.cc
int BreakBuiltin(Invocation& call);
int ContinueBuiltin(Invocation& call);
int ReturnBuiltin(Invocation& call);
int ExitBuiltin(Invocation& call);
int CallerBuiltin(Invocation& call);

// run.cc
int EvalBuiltin(Invocation& call);
int SourceBuiltin(Invocation& call);  // Also `.`.
int ExecBuiltin(Invocation& call);
int CommandBuiltin(Invocation& call);
int BuiltinBuiltin(Invocation& call);

// signals.cc
int TrapBuiltin(Invocation& call);
int KillBuiltin(Invocation& call);

// jobs.cc
int WaitBuiltin(Invocation& call);
int JobsBuiltin(Invocation& call);
int DisownBuiltin(Invocation& call);
int ForegroundBuiltin(Invocation& call);  // fg and bg.

}  // namespace shunt::shell
