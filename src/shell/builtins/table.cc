#include "shell/builtins/table.h"

#include <algorithm>
#include <array>

#include "base/text/short_names.h"
#include "shell/builtins/control.h"
#include "shell/builtins/declarations.h"
#include "shell/shell.h"

namespace shunt::shell {
namespace {

int Succeed(Invocation& /*call*/) { return 0; }

int FailAlways(Invocation& /*call*/) { return 1; }

int Refuse(Invocation& call, std::string_view reason) {
  call.WarnText(reason);
  return 1;
}

int NoLineEditor(Invocation& call) {
  return Refuse(call, "not supported: this shell has no line editor");
}

int Logout(Invocation& call) { return Refuse(call, "not login shell: use `exit'"); }

int Suspend(Invocation& call) { return Refuse(call, "cannot suspend: no job control"); }

constexpr bool kSpecial = true;

constexpr BuiltinEntry kTable[] = {
    {{".", SourceBuiltin, kSpecial},
     "filename [arguments]",
     "Run the commands of a file in this shell."},
    {{":", Succeed, kSpecial}, "", "Do nothing, and succeed."},
    {{"[", BracketBuiltin}, "arg... ]", "Evaluate a condition, as test does."},
    {{"alias", AliasBuiltin}, "[-p] [name[=value] ... ]", "Define or list aliases."},
    {{"bg", ForegroundBuiltin}, "[job_spec ...]", "Not available: there is no job control."},
    {{"bind", NoLineEditor},
     "[-lpsvPSVX] [-m keymap] [-f filename] [-q name] [-u name] [-r keyseq] [-x "
     "keyseq:shell-command] [keyseq:readline-function or readline-command]",
     "Not available: there is no line editor."},
    {{"break", BreakBuiltin, kSpecial}, "[n]", "Leave N enclosing loops."},
    {{"builtin", BuiltinBuiltin},
     "[shell-builtin [arg ...]]",
     "Run a builtin, even if a function has its name."},
    {{"caller", CallerBuiltin}, "[expr]", "Print where the running function was called."},
    {{"cd", CdBuiltin}, "[-L|[-P [-e]] [-@]] [dir]", "Change the working directory."},
    {{"command", CommandBuiltin},
     "[-pVv] command [arg ...]",
     "Run a command that is no function, or say what a name is."},
    {{"compgen", CompgenBuiltin},
     "[-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C "
     "command] [-X filterpat] [-P prefix] [-S suffix] [word]",
     "List the names of some kind that start with WORD."},
    {{"complete", NoLineEditor},
     "[-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F "
     "function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [name ...]",
     "Not available: there is no line editor."},
    {{"compopt", NoLineEditor},
     "[-o|+o option] [-DEI] [name ...]",
     "Not available: there is no line editor."},
    {{"continue", ContinueBuiltin, kSpecial},
     "[n]",
     "Start the next turn of the Nth enclosing loop."},
    {{"declare", DeclareBuiltin},
     "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]",
     "Set or list variables and their attributes."},
    {{"dirs", DirsBuiltin}, "[-clpv] [+N] [-N]", "Print or clear the directory stack."},
    {{"disown", DisownBuiltin},
     "[-h] [-ar] [jobspec ... | pid ...]",
     "Take jobs off the list of jobs."},
    {{"echo", EchoBuiltin},
     "[-neE] [arg ...]",
     "Print the arguments. -n omits the newline, and -e decodes escapes."},
    {{"enable", EnableBuiltin},
     "[-a] [-dnps] [-f filename] [name ...]",
     "Turn builtins on or off, or list them."},
    {{"eval", EvalBuiltin, kSpecial}, "[arg ...]", "Run the arguments as shell text."},
    {{"exec", ExecBuiltin, kSpecial},
     "[-cl] [-a name] [command [argument ...]] [redirection ...]",
     "Make redirections last, or end the shell with a command."},
    {{"exit", ExitBuiltin, kSpecial}, "[n]", "End the shell or the line with status N."},
    {{"export", ExportBuiltin, kSpecial},
     "[-fn] [name[=value] ...] or export -p",
     "Pass variables or functions on to commands."},
    {{"false", FailAlways}, "", "Do nothing, and fail."},
    {{"fc", NoLineEditor},
     "[-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]",
     "Not available: there is no line editor."},
    {{"fg", ForegroundBuiltin}, "[job_spec]", "Not available: there is no job control."},
    {{"getopts", GetoptsBuiltin},
     "optstring name [arg ...]",
     "Put the next option into NAME, and its value into OPTARG."},
    {{"hash", HashBuiltin},
     "[-lr] [-p pathname] [-dt] [name ...]",
     "Remember, list or forget where programs are."},
    {{"help", HelpBuiltin}, "[-dms] [pattern ...]", "Describe builtins."},
    {{"history", HistoryBuiltin},
     "[-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]",
     "List or change the lines that the session was given."},
    {{"jobs", JobsBuiltin},
     "[-lnprs] [jobspec ...] or jobs -x command [args]",
     "List background jobs."},
    {{"kill", KillBuiltin},
     "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
     "Send a signal to jobs, or list signals."},
    {{"let", LetBuiltin}, "arg [arg ...]", "Evaluate arithmetic."},
    {{"local", LocalBuiltin},
     "[option] name[=value] ...",
     "Declare variables that last until the function returns."},
    {{"logout", Logout}, "[n]", "Not available: this is no login shell."},
    {{"mapfile", MapfileBuiltin},
     "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]",
     "Read lines into an indexed array."},
    {{"popd", PopdBuiltin}, "[-n] [+N | -N]", "Take a directory off the stack."},
    {{"printf", PrintfBuiltin},
     "[-v var] format [arguments]",
     "Print the arguments under a format, or store the result in VAR."},
    {{"pushd", PushdBuiltin},
     "[-n] [+N | -N | dir]",
     "Put a directory on the stack, or rotate the stack."},
    {{"pwd", PwdBuiltin}, "[-LP]", "Print the working directory. -P resolves symbolic links."},
    {{"read", ReadBuiltin},
     "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u "
     "fd] [name ...]",
     "Read a line and split it into variables."},
    {{"readarray", MapfileBuiltin},
     "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]",
     "Read lines into an indexed array."},
    {{"readonly", ReadonlyBuiltin, kSpecial},
     "[-aAf] [name[=value] ...] or readonly -p",
     "Forbid changes to variables or functions."},
    {{"return", ReturnBuiltin, kSpecial}, "[n]", "End a function or a sourced file with status N."},
    {{"set", SetBuiltin, kSpecial},
     "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]",
     "Set options and positional parameters, or list variables."},
    {{"shift", ShiftBuiltin, kSpecial}, "[n]", "Drop the first N positional parameters."},
    {{"shopt", ShoptBuiltin},
     "[-pqsu] [-o] [optname ...]",
     "Set, unset or list bash's own options."},
    {{"source", SourceBuiltin, kSpecial},
     "filename [arguments]",
     "Run the commands of a file in this shell."},
    {{"suspend", Suspend}, "[-f]", "Not available: there is no job control."},
    {{"test", TestBuiltin}, "[expr]", "Evaluate a condition on files, strings or integers."},
    {{"times", TimesBuiltin, kSpecial}, "", "Print the processor time that has been used."},
    {{"trap", TrapBuiltin, kSpecial},
     "[-lp] [[arg] signal_spec ...]",
     "Set or list what runs on a signal or another event."},
    {{"true", Succeed}, "", "Do nothing, and succeed."},
    {{"type", TypeBuiltin}, "[-afptP] name [name ...]", "Say what each name would run."},
    {{"typeset", DeclareBuiltin},
     "[-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]",
     "Set or list variables and their attributes."},
    {{"ulimit", UlimitBuiltin},
     "[-SHabcdefiklmnpqrstuvxPRT] [limit]",
     "Print or set resource limits."},
    {{"umask", UmaskBuiltin},
     "[-p] [-S] [mode]",
     "Print or set the permissions that new files lack."},
    {{"unalias", UnaliasBuiltin}, "[-a] name [name ...]", "Remove aliases."},
    {{"unset", UnsetBuiltin, kSpecial},
     "[-f] [-v] [-n] [name ...]",
     "Remove variables or functions."},
    {{"wait", WaitBuiltin}, "[-fn] [-p var] [id ...]", "Wait for jobs, and return a status."},
};

static_assert(std::size(kTable) <= 64, "BuiltinState::disabled has a bit for each");
static_assert(std::ranges::is_sorted(kTable, {},
                                     [](const BuiltinEntry& entry) { return entry.builtin.name; }));

// For each byte, the position of the first name that starts with it or with a later one.
constexpr auto kStarts = [] {
  std::array<uint8_t, 257> starts{};
  for (const BuiltinEntry& entry : kTable) {
    for (size_t byte = entry.builtin.name.front() + 1U; byte < starts.size(); ++byte)
      ++starts[byte];
  }
  return starts;
}();

uint64_t BitOf(const BuiltinEntry& entry) { return uint64_t{1} << (&entry - kTable); }

}  // namespace

std::span<const BuiltinEntry> AllBuiltins() { return kTable; }

const BuiltinEntry* FindBuiltinEntry(std::string_view name) {
  if (name.empty()) return nullptr;
  const auto first = static_cast<unsigned char>(name.front());
  for (size_t i = kStarts[first]; i < kStarts[first + 1]; ++i) {
    if (IsSameShort(kTable[i].builtin.name, name)) return &kTable[i];
  }
  return nullptr;
}

bool IsEnabled(const Shell& shell, const BuiltinEntry& entry) {
  return (shell.builtins.disabled & BitOf(entry)) == 0;
}

void SetEnabled(Shell& shell, const BuiltinEntry& entry, bool enabled) {
  shell.builtins.disabled &= ~BitOf(entry);
  if (!enabled) shell.builtins.disabled |= BitOf(entry);
}

const Builtin* FindBuiltin(const Shell& shell, std::string_view name) {
  const BuiltinEntry* entry = FindBuiltinEntry(name);
  return entry != nullptr && IsEnabled(shell, *entry) ? &entry->builtin : nullptr;
}

}  // namespace shunt::shell
