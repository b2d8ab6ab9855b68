// What expansions and builtins ask of the interpreter. After any of these that runs commands in the
// same shell, a builtin should return at once if shell.flow is not Flow::kNext.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shell/expand/expand.h"
#include "syntax/tree.h"
#include "toolkit/process.h"

namespace shunt::shell {

struct Shell;

// Runs one command of the tree. Its status is returned and left in shell.status.
int Execute(Shell& shell, const syntax::Command& command);

// Parses and runs one complete command at a time, as eval does. A syntax error gives 2; `origin`,
// such as "eval", names the text in its message.
int RunText(Shell& shell, std::string_view text, std::string_view origin, uint32_t first_line);

// Where a command's name is looked for.
enum class Lookup { kEverywhere, kSkipFunctions };

// Admits and runs a function, builtin or program whose words are already expanded.
int RunWords(Shell& shell, Arguments& arguments, Lookup lookup = Lookup::kEverywhere);

// What a program would inherit from the shell, exported functions included.
Process MakeProcess(Shell& shell, std::vector<std::string> argv);

// Runs a kCommand or kBadCommand part in a subshell and sets $?. The output has no NUL bytes and no
// trailing newlines.
std::string SubstituteCommand(Shell& shell, const syntax::Part& part);

// Starts a kProcessInput or kProcessOutput part, and returns its path, such as /dev/fd/63.
std::string SubstituteProcess(Shell& shell, const syntax::Part& part);

// Prints PS4, `text` and a newline. Call it only if shell.options.xtrace is on.
void Trace(Shell& shell, std::string_view text);

}  // namespace shunt::shell
