#include "shell/traps.h"

#include <csignal>

#include "base/scope_exit.h"
#include "base/tasks/task.h"
#include "shell/run/job_table.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

bool IsSignal(int number) { return number > kExitTrap && number <= kLastSignal; }

Task::Disposition DispositionOf(const Shell& shell, int number) {
  const Traps& traps = shell.traps;
  if (!traps.armed[number])
    return number == SIGQUIT && !shell.is_subshell ? Task::Disposition::kSurvive
                                                   : Task::Disposition::kDefault;
  return traps.actions->at(number).empty() ? Task::Disposition::kIgnore : Task::Disposition::kTrap;
}

std::string_view OriginOf(int number) {
  switch (number) {
    case kExitTrap: return "exit trap";
    case kDebugTrap: return "debug trap";
    case kErrTrap: return "error trap";
    case kReturnTrap: return "return trap";
    default: return "trap";
  }
}

int RunAction(Shell& shell, int number, const std::string& action) {
  const DepthGuard depth;
  FreezeCommand(shell);
  const Override running(shell.traps.running, Traps::Set(shell.traps.running).set(number));
  const Override before(shell.traps.status_before, shell.status);
  const Override calls(shell.traps.function_depth, shell.function_depth);
  const Override pipe_statuses(shell.pipe_statuses, shell.pipe_statuses);
  const Override last_argument(shell.last_argument, shell.last_argument);
  const Override trace(shell.trace_depth, shell.trace_depth + (number == kExitTrap ? 0 : 1));
  const int status =
      RunText(shell, action, OriginOf(number), number > kLastSignal ? shell.line : 1);
  if (shell.flow != Flow::kExit && shell.flow != Flow::kReturn) {
    shell.status = shell.traps.status_before;
  }
  return status;
}

}  // namespace

void SetTrap(Shell& shell, int number, std::optional<std::string> action) {
  Traps& traps = shell.traps;
  std::map<int, std::string>& actions = traps.actions.Write();
  std::erase_if(actions, [&](const auto& entry) { return !traps.armed[entry.first]; });
  size_t bytes = action ? action->size() : 0;
  for (const auto& [other, text] : actions) bytes += other != number ? text.size() : 0;
  traps.charge.Set(bytes > kNegligibleBytes ? bytes : 0);
  traps.armed[number] = action.has_value();
  if (action) {
    actions[number] = std::move(*action);
  } else {
    actions.erase(number);
  }
  if (!IsSignal(number)) return;
  if (number == SIGCHLD) CountEndedChildren(shell);  // Those from before do not count.
  traps.has_signals = true;
  Task::Current()->SetDisposition(number, DispositionOf(shell, number));
}

void ApplyDispositions(const Shell& shell) {
  Task::Current()->SetDisposition(SIGQUIT, DispositionOf(shell, SIGQUIT));
  for (const auto& [number, action] : *shell.traps.actions) {
    if (IsSignal(number)) Task::Current()->SetDisposition(number, DispositionOf(shell, number));
  }
}

void InheritIgnoredSignals(Shell& shell) {
  for (int number = 1; number <= kLastSignal; ++number) {
    shell.traps.fixed[number] = Task::Current()->Ignores(number);
    if (shell.traps.fixed[number]) SetTrap(shell, number, "");
  }
  ApplyDispositions(shell);
}

void DisarmForSubshell(Shell& shell) {
  Traps& traps = shell.traps;
  traps.has_signals = traps.lends_exit = false;
  traps.running.reset(kExitTrap);
  for (const auto& [number, action] : *traps.actions) {
    const bool is_inherited = IsSignal(number)     ? action.empty()
                              : number == kErrTrap ? shell.options.errtrace
                                                   : number != kExitTrap && shell.options.functrace;
    if (!is_inherited) traps.armed[number] = false;
  }
}

int RunTrap(Shell& shell, int number) {
  if (!shell.traps.armed[number] || shell.traps.running[number]) return 0;
  return RunAction(shell, number, std::string(shell.traps.actions->at(number)));
}

void RunSignalTraps(Shell& shell) {
  Task& task = *Task::Current();
  while (shell.flow == Flow::kNext && task.HasTrappedSignal()) {
    const int number = task.TakeTrappedSignal();
    const Override tested(shell.errexit_ignored, false);
    int turns = number == SIGCHLD ? CountEndedChildren(shell) : 1;
    while (turns-- > 0 && shell.traps.armed[number] && shell.flow == Flow::kNext) {
      RunAction(shell, number, std::string(shell.traps.actions->at(number)));
    }
  }
}

void RunExitTrap(Shell& shell) {
  if (!shell.traps.armed[kExitTrap] || shell.traps.running[kExitTrap]) return;
  const std::string action = shell.traps.actions->at(kExitTrap);
  const ScopeExit remove([&] { SetTrap(shell, kExitTrap, std::nullopt); });
  const Override tested(shell.errexit_ignored, false);
  RunAction(shell, kExitTrap, action);
}

}  // namespace shunt::shell
