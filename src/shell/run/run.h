// The parts of the interpreter, as they call each other.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "shell/builtins/builtin.h"
#include "shell/errors.h"
#include "shell/interpreter.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {

inline constexpr int kCannotRunStatus = 126;
inline constexpr int kNotFoundStatus = 127;

// Gives a variable a value for a scope.
template <typename T>
class Override {
 public:
  Override(T& variable, T value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(saved_); }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T saved_;
};

class VariableScope {
 public:
  VariableScope(Shell& shell, ScopeKind kind) : shell_(shell) { shell.variables.PushScope(kind); }
  ~VariableScope() { shell_.variables.PopScope(); }
  VariableScope(const VariableScope&) = delete;
  VariableScope& operator=(const VariableScope&) = delete;

 private:
  Shell& shell_;
};

// ---- execute.cc

// Runs a command whose failure is being tested, so that it is no error.
int ExecuteTested(Shell& shell, const syntax::Command& command);
// Notes the command for LINENO and BASH_COMMAND, and runs the DEBUG trap. False if the command
// should not run after all.
inline bool Announce(Shell& shell, const syntax::Command& command, int* skip_status = nullptr) {
  shell.line = command.line;
  if (shell.traps.running.none()) shell.command = &command;
  if (!shell.traps.armed[kDebugTrap]) [[likely]]
    return true;
  const int status = RunTrap(shell, kDebugTrap);
  const bool skip = status != 0 && shell.options.extdebug;
  if (skip && skip_status != nullptr) *skip_status = status;
  return !skip && shell.flow == Flow::kNext;
}
// Prints the first line of a for or case, as `set -x` does.
void TraceHeading(Shell& shell, const syntax::Command& command);
// Keeps BASH_COMMAND as text, for a trap that may run after the command's tree is gone.
void FreezeCommand(Shell& shell);
// Runs the ERR trap and applies `set -e`, if `status` is an untested failure.
int JudgeStatus(Shell& shell, int status);
// The same, for a command that is a whole pipeline: it also sets PIPESTATUS.
int Conclude(Shell& shell, const syntax::Command& command, int status);

// ---- loops.cc

int RunWhile(Shell& shell, const syntax::While& loop);
int RunFor(Shell& shell, const syntax::For& loop);
int RunArithmeticFor(Shell& shell, const syntax::ArithmeticFor& loop);

// ---- conditions.cc

int RunCase(Shell& shell, const syntax::Case& command);
int RunConditional(Shell& shell, const syntax::Conditional& command);
// Traces and evaluates the inside of (( )).
std::optional<int64_t> EvaluateTraced(Shell& shell, const syntax::Arithmetic& arithmetic);

// ---- comparison.cc

// The status of a plain comparison by `[`. None if the builtin has to run.
std::optional<int> TryComparison(Shell& shell, const syntax::SimpleCommand& command);

// ---- simple_command.cc

int RunSimpleCommand(Shell& shell, const syntax::SimpleCommand& command);
// Admits and runs a builtin.
int RunBuiltin(Shell& shell, const Builtin& builtin, Arguments& arguments);
// The status of a refusal, if the policy refuses this builtin or function.
std::optional<int> Refusal(Shell& shell, const Arguments& arguments);
// The next program takes the shell's place: its pid, and the signals that the shell traps.
void StandInForProgram(Shell& shell);
// Prints why a program could not start, and gives the status.
int ReportLaunchFailure(Shell& shell, std::string_view name, const Error& error);

// ---- functions.cc

int DefineFunction(Shell& shell, const syntax::Function& definition);
int CallFunction(Shell& shell, const Function& function, std::vector<std::string> words);
// As `source` runs a file's text, with positional parameters if any are given.
int RunSourcedText(Shell& shell, std::string_view path, std::string_view text,
                   std::span<const std::string> arguments);
void ImportFunctions(Shell& shell, const Environment& environment);

// ---- pipeline.cc

int RunPipeline(Shell& shell, const syntax::Pipeline& pipeline);

// ---- subshell.cc

// A copy of the shell, ready to run as a child of it.
Shell Fork(const Shell& shell);
// Runs `body` as all that the shell does, in the current task: an error, a signal or a broken pipe
// ends it, the EXIT trap runs, and the exit status is returned. BudgetEnded passes through.
int RunToExit(Shell& shell, const std::function<void()>& body);
// The status of a shell that `error` ends.
int StatusAfter(const Shell& shell, const ShellError& error);
// RunToExit() for a forked shell and one command.
int RunForked(Shell& child, const syntax::Command& command);
// Runs `body` with a fork of the shell, in a task of its own, and waits for it.
int RunInSubshell(Shell& shell, const std::function<int(Shell& child)>& body);
int RunSubshell(Shell& shell, const syntax::Subshell& command);
// A child that a signal killed may have got it from its parent, which must then stop as well.
int CheckedChildStatus(int status);

// ---- background.cc

int RunBackground(Shell& shell, const syntax::Background& command);
int RunCoprocess(Shell& shell, const syntax::Coprocess& command);
// If the finished job was a coprocess, closes its pipes and unsets its variables.
void ForgetCoprocess(Shell& shell, const Job& job);

// Closes the process substitutions that one command opens.
class SubstitutionScope {
 public:
  explicit SubstitutionScope(Shell& shell)
      : shell_(shell), base_(shell.process_substitutions.size()) {}
  ~SubstitutionScope() {
    while (shell_.process_substitutions.size() > base_) CloseLast();
  }
  SubstitutionScope(const SubstitutionScope&) = delete;
  SubstitutionScope& operator=(const SubstitutionScope&) = delete;

  // Also waits for each >( ) whose input is then at its end, so that its output is not late.
  void Finish() {
    if (shell_.process_substitutions.size() > base_) CloseAndWait();
  }

 private:
  StreamPtr CloseLast();
  void CloseAndWait();

  Shell& shell_;
  size_t base_;
};

// ---- statements.cc

// Runs a top-level command: one that an error of statement reach drops.
void RunStatement(Shell& shell, const syntax::Command& command, std::string_view text);
// Empty unless the shell has aliases, and expands them.
syntax::AliasLookup AliasesOf(const Shell& shell);
// RunText() for all that a new shell was given.
void RunScript(Shell& shell, std::string_view text, std::string_view origin);
// Runs a line that was parsed whole.
void RunProgram(Shell& shell, const syntax::Program& program);
// Runs the commands on the shell's stdin, leaving unread what follows each of them.
void RunStandardInput(Shell& shell);
// Whether a file is a program rather than a script.
bool LooksBinary(std::string_view text);
std::string FormatSyntaxError(std::string_view prefix, const syntax::SyntaxError& error);

// ---- timing.cc

// Runs `body` and reports its times in TIMEFORMAT.
int RunTimed(Shell& shell, bool posix_format, const std::function<int()>& body);

}  // namespace shunt::shell
