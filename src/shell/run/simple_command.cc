// A simple command: expansion, assignments, redirections, and finding what to run.
#include <csignal>

#include "shell/builtins/lookup.h"
#include "shell/errors.h"
#include "shell/quoting.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"
#include "shell/run/redirections.h"
#include "shell/run/run.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

void TraceWords(Shell& shell, std::span<const std::string> words) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += ' ';
    text += QuoteForTrace(word);
  }
  Trace(shell, text);
}

const Function* FindFunction(const Shell& shell, std::string_view name) {
  const auto found = shell.functions->find(name);
  return found == shell.functions->end() ? nullptr : &found->second;
}

bool IsSpecialInPosixMode(const Shell& shell, std::string_view name) {
  if (!shell.options.posix) return false;
  const Builtin* builtin = FindBuiltin(shell, name);
  return builtin != nullptr && builtin->is_special;
}

bool IsProgram(const Shell& shell, const Arguments& arguments) {
  const std::string& name = arguments.words.front();
  return FindFunction(shell, name) == nullptr && FindBuiltin(shell, name) == nullptr;
}

int RunExternal(Shell& shell, std::vector<std::string> words) {
  Process process = MakeProcess(shell, std::move(words));
  const Expected<int> status = LaunchHashed(shell, process);
  if (status) CheckedChildStatus(*status);
  OnChildrenEnded(shell, 1);
  if (status) return *status;
  constexpr std::string_view kHandler = "command_not_found_handle";
  const Function* handler = FindFunction(shell, kHandler);
  if (handler == nullptr || status.error().code != ENOENT || process.argv.front().contains('/')) {
    return ReportLaunchFailure(shell, process.argv.front(), status.error());
  }
  process.argv.emplace(process.argv.begin(), kHandler);
  return RunInSubshell(shell, [&](Shell& child) {
    return RunToExit(child, [&] { child.status = CallFunction(child, *handler, process.argv); });
  });
}

// A command without a name: its assignments last, and its redirections only touch files.
int RunAssignments(Shell& shell, const syntax::SimpleCommand& command) {
  for (const syntax::Assignment& assignment : command.assignments) Assign(shell, assignment);
  shell.last_argument.clear();
  if (command.redirections.empty()) return shell.substituted ? shell.status : 0;
  RedirectionScope redirections(shell, command);
  if (!redirections.Apply()) return redirections.Finish(1);
  return redirections.Finish(shell.substituted ? shell.status : 0);
}

// Does one step of redirecting. For a program, an error in an expansion only fails the command.
// Gives the status of a failure.
template <typename Step>
std::optional<int> Redirect(Shell& shell, bool is_program, Step step) {
  try {
    return step() ? std::nullopt : std::optional(1);
  } catch (const ShellError& error) {
    if (!is_program) throw;
    return StatusAfter(shell, error);
  }
}

int RunNamed(Shell& shell, const syntax::SimpleCommand& command, Arguments& arguments) {
  if (command.assignments.empty() && command.redirections.empty()) {
    if (shell.options.xtrace) TraceWords(shell, arguments.words);
    return RunWords(shell, arguments);
  }
  RedirectionScope redirections(shell, command);
  const bool is_program = IsProgram(shell, arguments);
  if (is_program) redirections.ExpandAsChild();
  std::optional<VariableScope> temporaries;
  const bool is_special = IsSpecialInPosixMode(shell, arguments.words.front());
  if (!command.assignments.empty()) {
    const auto expand = [&] {
      redirections.ExpandAhead();
      return true;
    };
    if (const std::optional<int> failed = Redirect(shell, is_program, expand)) return *failed;
    if (!is_special) temporaries.emplace(shell, ScopeKind::kTemporary);
    for (const syntax::Assignment& assignment : command.assignments) {
      is_special ? Assign(shell, assignment) : AssignTemporarily(shell, assignment);
    }
  }
  if (shell.options.xtrace) TraceWords(shell, arguments.words);
  if (const auto failed = Redirect(shell, is_program, [&] { return redirections.Apply(); })) {
    return redirections.Finish(is_special ? FailSpecially(shell, *failed) : *failed);
  }
  const int status = RunWords(shell, arguments);
  if (shell.keep_redirections) redirections.Keep();
  return redirections.Finish(status);
}

bool HasActions(const Traps& traps) {
  return std::ranges::any_of(*traps.actions, [&](const auto& trap) {
    return traps.armed[trap.first] && !trap.second.empty();
  });
}

void ReturnExitTrap(Traps& traps) {
  if (std::exchange(traps.lends_exit, false)) traps.armed[kExitTrap] = false;
}

int ExpandAndRun(Shell& shell, const syntax::SimpleCommand& command) {
  shell.substituted = false;
  if (command.words.empty()) {
    ReturnExitTrap(shell.traps);
    return RunAssignments(shell, command);
  }
  if (const std::optional<int> status = TryComparison(shell, command)) {
    ReturnExitTrap(shell.traps);
    return *status;
  }
  Arguments arguments;
  arguments.words.reserve(command.words.size());
  ExpandArguments(shell, command.words, arguments);
  ReturnExitTrap(shell.traps);
  if (arguments.words.empty()) return RunAssignments(shell, command);
  const MemoryCharge charge = ChargeFor(arguments.words);
  if (&command == shell.final_command && shell.subshell_pid != 0 && !HasActions(shell.traps) &&
      IsProgram(shell, arguments))
    StandInForProgram(shell);
  std::string last_argument = arguments.words.back();
  const int status = RunNamed(shell, command, arguments);
  shell.keep_redirections = false;
  shell.last_argument = std::move(last_argument);
  return status;
}

// Unless the shell traps or ignores SIGPIPE, a builtin's write to a closed pipe ends the shell.
int OnBrokenPipe(Shell& shell, std::string_view name) {
  if (!shell.traps.armed[SIGPIPE]) throw BrokenPipe();
  Warn(shell, "{}: write error: Broken pipe", name);
  RunTrap(shell, SIGPIPE);
  return shell.flow == Flow::kNext ? 1 : shell.status;
}

}  // namespace

int RunSimpleCommand(Shell& shell, const syntax::SimpleCommand& command) {
  CheckBudget();
  ForgetRequiredMemory();
  if (!Announce(shell, command)) return shell.flow == Flow::kNext ? 0 : shell.status;
  // A function that sets the ERR trap does not fire it by failing itself.
  const bool had_err_trap = shell.traps.armed[kErrTrap];
  const int status = ExpandAndRun(shell, command);
  if (status == 0 || had_err_trap || !shell.traps.armed[kErrTrap])
    return Conclude(shell, command, status);
  shell.traps.armed[kErrTrap] = false;
  Conclude(shell, command, status);
  shell.traps.armed[kErrTrap] = true;
  return status;
}

int RunWords(Shell& shell, Arguments& arguments, Lookup lookup) {
  // A command may copy a word a few times, as into a path and then into a message. Its name
  // goes into a path for each folder of PATH.
  constexpr size_t kLongWord = 64 << 10;
  for (const std::string& word : arguments.words) {
    if (word.size() > kLongWord)
      SetMemoryAside((&word == arguments.words.data() ? 6 : 2) * word.size());
  }
  const std::string& name = arguments.words.front();
  const Function* function = lookup == Lookup::kEverywhere ? FindFunction(shell, name) : nullptr;
  if (function != nullptr && !IsSpecialInPosixMode(shell, name)) {
    if (const std::optional<int> status = Refusal(shell, arguments)) return *status;
    return CallFunction(shell, *function, std::move(arguments.words));
  }
  if (const Builtin* builtin = FindBuiltin(shell, name)) {
    return RunBuiltin(shell, *builtin, arguments);
  }
  return RunExternal(shell, std::move(arguments.words));
}

std::optional<int> Refusal(Shell& shell, const Arguments& arguments) {
  if (!shell.services->judges_commands) return std::nullopt;
  return shell.services->gate.AdmitBuiltin(MakeProcess(shell, arguments.words));
}

int RunBuiltin(Shell& shell, const Builtin& builtin, Arguments& arguments) {
  CheckStack();
  if (const std::optional<int> status = Refusal(shell, arguments)) return *status;
  // The stream is held, because `eval` and its kin may close the descriptor meanwhile.
  const StreamPtr held = shell.fds.Get(1);
  Output out(shell.fds[1]);
  Invocation call{shell, builtin.name, std::span(arguments.words).subspan(1), arguments, out};
  try {
    const int status = builtin.run(call);
    out.Flush();
    return status;
  } catch (const StreamError& error) {
    Warn(shell, "{}: {}", builtin.name, error.Message());
    return 1;
  } catch (const BrokenPipe&) {
    return OnBrokenPipe(shell, builtin.name);
  }
}

Process MakeProcess(Shell& shell, std::vector<std::string> argv) {
  Process process{std::move(argv), shell.fds, ExportedVariables(shell), shell.cwd, shell.umask};
  for (const auto& [name, function] : *shell.functions) {
    if (!function.exported) continue;
    process.env = process.env.With(fmt::format("BASH_FUNC_{}%%", name),
                                   syntax::PrintExportedFunction(*function.definition));
  }
  return process;
}

void StandInForProgram(Shell& shell) {
  ProcessId(shell);
  Task& task = *Task::Current();
  task.StandInForChild();
  for (int number = 1; number <= kLastSignal; ++number) {
    if (!task.Ignores(number)) task.SetDisposition(number, Task::Disposition::kDefault);
  }
}

int ReportLaunchFailure(Shell& shell, std::string_view name, const Error& error) {
  const bool is_unknown = error.code == ENOENT && !name.contains('/') && error.message.empty();
  Warn(shell, "{}: {}", NeedsAnsiQuotes(name) ? AnsiQuote(name) : name,
       is_unknown ? "command not found" : error.Message());
  return error.code == ENOENT ? kNotFoundStatus : kCannotRunStatus;
}

}  // namespace shunt::shell
