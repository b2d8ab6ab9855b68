// Dispatch on the kind of command, lists, and the rules of `set -e`.
#include "shell/errors.h"
#include "shell/run/redirections.h"
#include "shell/run/run.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

using syntax::CommandKind;

int RunList(Shell& shell, const syntax::List& list) {
  for (const syntax::Command* command : list.commands) {
    Execute(shell, *command);
    if (shell.flow != Flow::kNext || shell.options.noexec) break;
  }
  return shell.status;
}

int RunAndOr(Shell& shell, const syntax::AndOr& chain) {
  for (const syntax::AndOr::Link& link : chain.links) {
    if (&link != &chain.links.front() && link.on_success != (shell.status == 0)) continue;
    &link == &chain.links.back() ? Execute(shell, *link.command)
                                 : ExecuteTested(shell, *link.command);
    if (shell.flow != Flow::kNext) break;
  }
  return shell.status;
}

int RunIf(Shell& shell, const syntax::If& command) {
  for (const syntax::If::Branch& branch : command.branches) {
    const int status = ExecuteTested(shell, *branch.condition);
    if (shell.flow != Flow::kNext) return status;
    if (status == 0) return Execute(shell, *branch.body);
  }
  return command.otherwise != nullptr ? Execute(shell, *command.otherwise) : 0;
}

int RunArithmetic(Shell& shell, const syntax::ArithmeticCommand& command) {
  if (!Announce(shell, command)) return shell.status;
  return Conclude(shell, command,
                  EvaluateTraced(shell, *command.arithmetic).value_or(0) != 0 ? 0 : 1);
}

// Runs the command itself, without the redirections of a compound one.
int Dispatch(Shell& shell, const syntax::Command& command) {
  switch (command.kind) {
    case CommandKind::kSimple: return RunSimpleCommand(shell, command.As<syntax::SimpleCommand>());
    case CommandKind::kPipeline: return RunPipeline(shell, command.As<syntax::Pipeline>());
    case CommandKind::kAndOr: return RunAndOr(shell, command.As<syntax::AndOr>());
    case CommandKind::kList: return RunList(shell, command.As<syntax::List>());
    case CommandKind::kBackground: return RunBackground(shell, command.As<syntax::Background>());
    case CommandKind::kGroup: return Execute(shell, *command.As<syntax::Group>().body);
    case CommandKind::kSubshell: return RunSubshell(shell, command.As<syntax::Subshell>());
    case CommandKind::kIf: return RunIf(shell, command.As<syntax::If>());
    case CommandKind::kWhile: return RunWhile(shell, command.As<syntax::While>());
    case CommandKind::kFor: return RunFor(shell, command.As<syntax::For>());
    case CommandKind::kArithmeticFor:
      return RunArithmeticFor(shell, command.As<syntax::ArithmeticFor>());
    case CommandKind::kCase: return RunCase(shell, command.As<syntax::Case>());
    case CommandKind::kArithmetic:
      return RunArithmetic(shell, command.As<syntax::ArithmeticCommand>());
    case CommandKind::kConditional: return RunConditional(shell, command.As<syntax::Conditional>());
    case CommandKind::kFunction: return DefineFunction(shell, command.As<syntax::Function>());
    case CommandKind::kCoprocess: return RunCoprocess(shell, command.As<syntax::Coprocess>());
  }
  std::unreachable();
}

int DispatchRedirected(Shell& shell, const syntax::Command& command) {
  shell.line = command.line;
  RedirectionScope redirections(shell, command);
  if (!redirections.Apply()) {
    redirections.Finish(1);
    return Conclude(shell, command, 1);
  }
  return redirections.Finish(Dispatch(shell, command));
}

}  // namespace

int Execute(Shell& shell, const syntax::Command& command) {
  CheckStack();
  SubstitutionScope substitutions(shell);
  // A simple command expands its words before it redirects; a subshell redirects in the child.
  const bool redirects_here = !command.redirections.empty() &&
                              command.kind != CommandKind::kSimple &&
                              command.kind != CommandKind::kSubshell;
  shell.status = redirects_here ? DispatchRedirected(shell, command) : Dispatch(shell, command);
  substitutions.Finish();
  if (shell.traps.has_signals && shell.flow == Flow::kNext) RunSignalTraps(shell);
  return shell.status;
}

int ExecuteTested(Shell& shell, const syntax::Command& command) {
  const Override ignored(shell.errexit_ignored, true);
  return Execute(shell, command);
}

void TraceHeading(Shell& shell, const syntax::Command& command) {
  Trace(shell, syntax::PrintHeading(command));
}

void FreezeCommand(Shell& shell) {
  if (shell.command == nullptr) return;
  const syntax::Command& command = *std::exchange(shell.command, nullptr);
  const bool is_case = command.kind == CommandKind::kCase;
  shell.command_text = is_case || command.kind == CommandKind::kFor
                           ? syntax::PrintHeading(command) + (is_case ? " " : "")
                           : syntax::PrintCommand(command);
}

int JudgeStatus(Shell& shell, int status) {
  if (status == 0 || shell.errexit_ignored || shell.flow != Flow::kNext) return status;
  shell.status = status;
  RunTrap(shell, kErrTrap);
  if (shell.options.errexit && shell.flow == Flow::kNext) {
    FreezeCommand(shell);
    shell.flow = Flow::kExit;
  }
  return shell.status;
}

int Conclude(Shell& shell, const syntax::Command& command, int status) {
  if (shell.pipe_statuses.size() != 1) shell.pipe_statuses.resize(1);
  shell.pipe_statuses.front() = status;
  return command.follows_negation ? status : JudgeStatus(shell, status);
}

}  // namespace shunt::shell
