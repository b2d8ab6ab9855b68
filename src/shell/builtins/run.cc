// The builtins that run other commands: eval, source, exec, command and builtin.
#include "shell/run/run.h"

#include "base/scope_exit.h"
#include "base/tasks/task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/control.h"
#include "shell/builtins/lookup.h"
#include "shell/errors.h"
#include "shell/run/processes.h"

namespace shunt::shell {
namespace {

// A file in PATH comes before one in the current directory.
std::string FindSourceFile(Shell& shell, const std::string& name) {
  if (name.contains('/') || !shell.options.sourcepath) return name;
  const std::string search_path = GetVariable(shell, "PATH").value_or("");
  for (const std::string_view directory : Split(search_path, ':')) {
    const std::string path = JoinPath(directory.empty() ? "." : directory, name);
    const Expected<FileInfo> info = shell.files().Stat(path);
    if (info && info->is_regular()) return path;
  }
  return name;
}

// The words of a call from its `operands` on, as a command of their own.
Arguments TakeOperands(Invocation& call, std::span<const std::string> operands) {
  Arguments inner = std::move(call.arguments);
  const size_t skipped = inner.words.size() - operands.size();
  inner.words.erase(inner.words.begin(), inner.words.end() - std::ssize(operands));
  for (Arguments::Array& array : inner.arrays) array.index -= skipped;
  return inner;
}

Expected<int> LaunchInPlace(Shell& shell, Process& process) {
  const ScopeExit restore([&] {
    ApplyDispositions(shell);
    Task::Current()->StandInForChild(false);
  });
  const Override exit_trap(shell.traps.armed, Traps::Set(shell.traps.armed).reset(kExitTrap));
  StandInForProgram(shell);
  return CheckedChildStatus(SHUNT_TRY(LaunchHashed(shell, process, /*is_exec=*/true)));
}

}  // namespace

int EvalBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  Shell& shell = call.shell;
  const DepthGuard depth;
  const Override trace(shell.trace_depth, shell.trace_depth + 1);
  const MemoryCharge charge = ChargeFor(options->operands);
  return RunText(shell, Join(options->operands, " "), "eval", shell.line);
}

int SourceBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  if (options->operands.empty()) {
    call.Warn("filename argument required");
    return PrintUsage(call);
  }
  Shell& shell = call.shell;
  const std::string path = FindSourceFile(shell, options->operands.front());
  Expected<std::string> text = shell.files().ReadFile(path);
  if (!text) {
    text.error().code == EISDIR ? call.Warn("{}: is a directory", path)
                                : Warn(shell, "{}: {}", path, text.error().Message());
    return FailSpecially(shell, 1);
  }
  if (LooksBinary(*text)) {
    call.Warn("{}: cannot execute binary file", path);
    return kCannotRunStatus;
  }
  std::erase(*text, '\0');
  return RunSourcedText(shell, path, *text, options->operands.subspan(1));
}

int ExecBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "cla:");
  if (!options) return kUsageStatus;
  Shell& shell = call.shell;
  if (options->operands.empty()) {
    shell.keep_redirections = true;
    return 0;
  }
  Process process = MakeProcess(shell, {options->operands.begin(), options->operands.end()});
  process.alias = options->Value('a');
  if (options->Has('l')) process.alias = '-' + process.alias.value_or(process.argv.front());
  if (options->Has('c')) process.env = Environment({}, std::string(process.env.SearchPath()));
  const Expected<int> status = LaunchInPlace(shell, process);
  if (status || !shell.options.execfail || shell.is_subshell) shell.flow = Flow::kExit;
  if (status) {
    SetTrap(shell, kExitTrap, std::nullopt);
    return *status;
  }
  const std::string& name = process.argv.front();
  if (status.error().code != ENOENT || name.contains('/')) {
    return ReportLaunchFailure(shell, name, status.error());
  }
  call.Warn("{}: not found", name);
  return kNotFoundStatus;
}

int CommandBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "pvV");
  if (!options) return kUsageStatus;
  if (options->operands.empty()) return 0;
  Shell& shell = call.shell;
  std::optional<VariableScope> standard_path;
  if (options->Has('p')) {
    standard_path.emplace(shell, ScopeKind::kTemporary);
    if (!SetTemporary(shell, "PATH", kDefaultSearchPath)) return 1;
  }
  if (const char letter = options->LastOf("vV")) {
    return DescribeCommands(call, options->operands, letter == 'V');
  }
  const Override shielded(shell.under_command, true);
  Arguments inner = TakeOperands(call, options->operands);
  return RunWords(shell, inner, Lookup::kSkipFunctions);
}

int BuiltinBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  if (options->operands.empty()) return 0;
  const Builtin* builtin = FindBuiltin(call.shell, options->operands.front());
  if (builtin == nullptr) {
    call.Warn("{}: not a shell builtin", options->operands.front());
    return 1;
  }
  Arguments inner = TakeOperands(call, options->operands);
  return RunBuiltin(call.shell, *builtin, inner);
}

}  // namespace shunt::shell
