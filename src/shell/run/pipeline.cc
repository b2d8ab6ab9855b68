#include "base/io/pipe.h"
#include "base/scope_exit.h"
#include "base/tasks/task.h"
#include "shell/run/job_table.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

using syntax::CommandKind;

// With `shopt -s lastpipe`, the last stage runs in the shell itself.
int RunInShell(Shell& shell, const syntax::Command& stage, StreamPtr input) {
  StreamPtr saved = shell.fds.Set(0, std::move(input));
  const ScopeExit restore([&] { shell.fds.Set(0, std::move(saved)); });
  // The pipeline fires the ERR trap for a simple command, but `set -e` must reach into a function.
  const bool is_judged_later = stage.kind == CommandKind::kSimple && !shell.options.errexit;
  return is_judged_later ? ExecuteTested(shell, stage) : Execute(shell, stage);
}

Shell ForkStage(const Shell& shell, const syntax::Command& stage) {
  Shell child = Fork(shell);
  // A simple command stands for a program, and ( ) counts itself.
  if (stage.kind == CommandKind::kSubshell) child.subshell_depth = shell.subshell_depth;
  if (stage.kind != CommandKind::kSimple) child.jobs = {};
  if (stage.kind == CommandKind::kSimple) {
    child.subshell_depth = shell.subshell_depth;
    child.traps.armed[kDebugTrap] = child.traps.armed[kErrTrap] = false;  // The parent runs them.
    child.traps.armed[kExitTrap] = child.traps.lends_exit =
        shell.traps.armed[kExitTrap] && !shell.traps.running[kExitTrap];
  }
  return child;
}

int RunStages(Shell& shell, const syntax::Pipeline& pipeline) {
  const syntax::Nodes<const syntax::Command*> stages = pipeline.stages;
  const size_t forked = stages.size() - (shell.options.lastpipe ? 1 : 0);
  for (const syntax::Command* stage : stages.first(forked)) {
    if (stage->kind == CommandKind::kSimple) Announce(shell, *stage);
    if (shell.flow != Flow::kNext) return shell.status;
  }
  const MemoryCharge charge(stages.size() * sizeof(Shell));
  std::vector<int> statuses(stages.size());
  TaskGroup group;
  StreamPtr input = shell.fds.Get(0);
  for (size_t i = 0; i < forked; ++i) {
    std::unique_ptr<Shell> child(new Shell(ForkStage(shell, *stages[i])));  // Built in place.
    child->fds.Set(0, std::move(input));
    if (i + 1 < stages.size()) {
      // Where a writer's status counts, it gets every chance to finish.
      Pipe pipe = MakePipe(shell.options.pipefail ? Handing::kInLargeBlocks : Handing::kEarly);
      child->fds.Set(1, std::move(pipe.write_end));
      input = std::move(pipe.read_end);
    }
    group.Add([child = std::move(child), &stage = *stages[i], &status = statuses[i]] {
      status = RunForked(*child, stage);
    });
  }
  if (forked < stages.size()) {
    statuses.back() = RunInShell(shell, *stages.back(), std::move(input));
  } else if (&pipeline == shell.final_command) {
    shell.fds.Set(1, nullptr);  // The last stage alone decides when the output ends.
  }
  group.Join();
  OnChildrenEnded(shell, static_cast<int>(forked));

  int status = statuses.back();
  for (const int each : statuses) {
    if (shell.options.pipefail && each != 0) status = each;
  }
  const int last_status = statuses.back();
  shell.pipe_statuses = std::move(statuses);
  if (pipeline.negated) return status;
  // bash judges a subshell in the last place by itself, and then again with the pipeline.
  if (stages.back()->kind == CommandKind::kSubshell) JudgeStatus(shell, last_status);
  return JudgeStatus(shell, status);
}

int RunUntimed(Shell& shell, const syntax::Pipeline& pipeline) {
  int status = 0;
  {
    // Unless `set -e` is on already, bash spares only the pipeline itself, not what it calls.
    const Override ignored(shell.errexit_ignored,
                           shell.errexit_ignored || (pipeline.negated && shell.options.errexit));
    if (pipeline.stages.size() == 1) status = Execute(shell, *pipeline.stages.front());
    if (pipeline.stages.size() > 1) status = RunStages(shell, pipeline);
  }
  const bool is_leaving = shell.flow == Flow::kExit || shell.flow == Flow::kReturn;
  if (!pipeline.negated || is_leaving) return status;
  // PIPESTATUS has the status before the negation, except for these two.
  using enum syntax::CommandKind;
  if (pipeline.stages.size() == 1 && (pipeline.stages.front()->kind == kArithmetic ||
                                      pipeline.stages.front()->kind == kConditional)) {
    shell.pipe_statuses = {status == 0 ? 1 : 0};
  }
  return status == 0;
}

}  // namespace

int RunPipeline(Shell& shell, const syntax::Pipeline& pipeline) {
  if (!pipeline.timed) return RunUntimed(shell, pipeline);
  return RunTimed(shell, pipeline.posix_time, [&] { return RunUntimed(shell, pipeline); });
}

}  // namespace shunt::shell
