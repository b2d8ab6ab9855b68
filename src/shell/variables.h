// What the interpreter and most builtins need of variables. variables/access.h has the finer tools.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shell/variables/store.h"
#include "syntax/tree.h"
#include "toolkit/process.h"

namespace shunt {
class Output;
}

namespace shunt::shell {

struct Shell;

// Sets what a new shell starts with (IFS, PS4, OPTIND, PWD from shell.cwd, PATH from
// SearchPath(), BASH_VERSION and so on), and imports as exported each variable of `environment`
// that has a valid name. It asks no policy, and may run without a task or a line.
void InitializeVariables(Shell& shell, const Environment& environment);

// A new `bash` is no login: it has HOME, and exports PATH, only if it was given them.
void DropLoginVariables(Shell& shell, const Environment& environment);

// The value of $name, special variables included; none if it is unset.
std::optional<std::string> GetVariable(Shell& shell, syntax::Name name);

// For analysis, without a task or a line: nothing unless it is a plain string that expands
// the same each time.
std::optional<std::string> PeekVariable(const Shell& shell, syntax::Name name);

// These act as a script's assignment or `unset` does, with attributes, namerefs and admission. On a
// refusal they print the reason and return false.
bool SetVariable(Shell& shell, syntax::Name name, std::string_view value);
bool SetArray(Shell& shell, syntax::Name name, std::vector<std::string> values);
bool UnsetVariable(Shell& shell, syntax::Name name);
// As SetVariable(), for the variable of a `for` loop: a nameref is pointed at `value` instead.
bool SetLoopVariable(Shell& shell, syntax::Name name, std::string_view value);
// As SetVariable(), for a name or name[subscript] that is only known at run time.
bool SetReference(Shell& shell, std::string_view reference, std::string_view value);
// Sets name[index], and makes `name` an indexed array if it is none.
bool SetElement(Shell& shell, syntax::Name name, int64_t index, std::string value);
// Whether `text` is a name or name[subscript].
bool IsReference(std::string_view text);
// As `[[ -v reference ]]`.
bool IsReferenceSet(Shell& shell, std::string_view reference);
// As `[[ -R name ]]`.
bool IsNameref(Shell& shell, syntax::Name name);
// The Attribute bits of the variable that `name` leads to; none if it is not declared.
std::optional<unsigned> GetAttributes(Shell& shell, syntax::Name name);

// The names of the variables that are set, sorted.
std::vector<std::string> VariableNames(Shell& shell);
// Prints name=value for each of them, as `set` does before it prints the functions.
void PrintVariables(Shell& shell, Output& out);

// Whether LC_ALL, LC_CTYPE or LANG selects the C locale, in which each byte is a character.
bool UsesBytes(Shell& shell);

// Sets and exports `name` in the innermost scope, which is a temporary one.
bool SetTemporary(Shell& shell, syntax::Name name, std::string_view value);

// Pops a function's scope, and restores the options if the function ran `local -`. Never throws.
void PopFunctionScope(Shell& shell);

// The exported variables, and the shell's PATH. Cheap while none of them changes. It may run
// without a task or a line.
Environment ExportedVariables(Shell& shell);

}  // namespace shunt::shell
