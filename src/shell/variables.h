#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "command/process.h"
#include "syntax/tree.h"

namespace shunt::shell {

struct Shell;

enum class ScopeKind {
  kFunction,   // Holds a call's locals.
  kTemporary,  // Holds the assignments before a command's name; a function's scope goes above it.
};

// A shell's variables. A copy shares them until either side writes.
class Variables {
 public:
  void PushScope(ScopeKind kind);
  // Never throws.
  void PopScope();
};

// Sets what a new shell starts with (IFS, PS4, OPTIND, PWD from shell.cwd, PATH from
// SearchPath(), BASH_VERSION and so on), and imports as exported each variable of `environment`
// that has a valid name. It asks no policy, and may run without a task or a dispatcher.
void InitializeVariables(Shell& shell, const Environment& environment);

// The value of $name, special variables included; none if it is unset.
std::optional<std::string> GetVariable(Shell& shell, syntax::Name name);

// For analysis, without a task or a dispatcher: nothing unless it is a plain string that expands
// the same each time.
std::optional<std::string> PeekVariable(const Shell& shell, syntax::Name name);

// These act as a script's assignment or `unset` does, with attributes, namerefs and admission. On a
// refusal they print the reason and return false.
bool SetVariable(Shell& shell, syntax::Name name, std::string_view value);
bool SetArray(Shell& shell, syntax::Name name, std::vector<std::string> values);
bool UnsetVariable(Shell& shell, syntax::Name name);
// As SetVariable(), for a name or name[subscript] that is only known at run time.
bool SetReference(Shell& shell, std::string_view reference, std::string_view value);
// As `[[ -v reference ]]`.
bool IsReferenceSet(Shell& shell, std::string_view reference);

// Sets and exports `name` in the innermost scope, which is a temporary one.
bool SetTemporary(Shell& shell, syntax::Name name, std::string_view value);

// The exported variables, and the shell's PATH. Cheap while none of them changes. It may run
// without a task or a dispatcher.
Environment ExportedVariables(Shell& shell);

}  // namespace shunt::shell
