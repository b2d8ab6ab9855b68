// Copies of the shell that their parent waits for: ( ) and $( ).
#include <csignal>

#include "base/io/memory_stream.h"
#include "base/scope_exit.h"
#include "base/tasks/task.h"
#include "shell/errors.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"
#include "shell/run/redirections.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

// Returns the signal that ended `body`, or 0.
int RunCatching(Shell& shell, const std::function<void()>& body) {
  try {
    body();
    return 0;
  } catch (const ShellError& error) {
    shell.status = StatusAfter(shell, error);
    return 0;
  } catch (const Killed& killed) {
    Task::Current()->Revive();
    return killed.signal;
  } catch (const BrokenPipe&) {
    return SIGPIPE;
  }
}

// The output of a substitution. It ends when its last writer closes it, and that may be a job.
class Capture : public std::enable_shared_from_this<Capture> {
 public:
  StreamPtr Open() {
    return {&stream_, [self = shared_from_this()](Stream*) {
              const std::lock_guard lock(self->mutex_);
              self->is_closed_ = true;
              self->closed_.NotifyAll();
            }};
  }

  std::string Await() {
    std::unique_lock lock(mutex_);
    closed_.Wait(lock, [this] { return is_closed_; });
    return stream_.Take();
  }

 private:
  CaptureStream stream_;
  std::mutex mutex_;
  Condition closed_;
  bool is_closed_ = false;
};

// Whether the command is the `< file` of $(< file).
bool IsFileRead(const syntax::Command& command) {
  if (command.kind != syntax::CommandKind::kSimple) return false;
  const auto& simple = command.As<syntax::SimpleCommand>();
  return simple.words.empty() && simple.assignments.empty() && simple.redirections.size() == 1 &&
         simple.redirections.front().op == syntax::RedirectOp::kRead &&
         simple.redirections.front().fd == 0;
}

int CopyFileToOutput(Shell& shell, const syntax::Command& command) {
  RedirectionScope redirections(shell, command);
  if (!redirections.Apply()) return 1;
  try {
    while (true) {
      const Chunk chunk = shell.fds[0].Read(Stream::kAnySize, Stream::kNoDelimiter);
      if (chunk.bytes.empty()) return 0;
      shell.fds[1].Forward(chunk);
    }
  } catch (const StreamError& error) {
    Warn(shell, "{}: {}", command.redirections.front().target.text, error.error.Message());
    return 1;
  }
}

int RunSubstitution(Shell& child, const syntax::Part& part) {
  if (part.kind == syntax::PartKind::kBadCommand) {
    return RunToExit(child, [&] { RunText(child, part.text, "command substitution", child.line); });
  }
  if (!IsFileRead(*part.command)) return RunForked(child, *part.command);
  return RunToExit(child, [&] { child.status = CopyFileToOutput(child, *part.command); });
}

int RunParenthesized(Shell& child, const syntax::Subshell& command) {
  child.final_command = &command;
  child.jobs = {};
  RedirectionScope redirections(child, command);
  const int status = RunToExit(child, [&] {
    const bool redirected = redirections.Apply();
    child.final_command = command.body;
    child.status = redirected ? Execute(child, *command.body) : 1;
  });
  return redirections.Finish(status);
}

}  // namespace

Shell Fork(const Shell& shell) {
  Shell child = shell;
  child.is_subshell = true;
  child.subshell_pid = 0;
  child.loop_depth = 0;
  child.final_command = nullptr;
  child.process_substitutions.clear();
  ++child.subshell_depth;
  DisarmForSubshell(child);
  return child;
}

int StatusAfter(const Shell& shell, const ShellError& error) {
  // A quirk of `bash -c`.
  const bool is_command_line = !shell.is_subshell && shell.options.input == 'c';
  const bool is_fatal = error.reach == ShellError::Reach::kShell;
  return is_command_line && is_fatal && !shell.options.errexit ? kNotFoundStatus : 1;
}

int RunToExit(Shell& shell, const std::function<void()>& body) {
  const ScopeExit unregister([&] {
    if (shell.subshell_pid != 0) shell.services->processes->Remove(*Task::Current());
  });
  int signal = RunCatching(shell, body);
  shell.flow = Flow::kNext;
  if (signal != SIGKILL && shell.traps.armed[kExitTrap]) {
    if (const int second = RunCatching(shell, [&] { RunExitTrap(shell); })) {
      shell.status = Killed(second).status();
    }
    shell.flow = Flow::kNext;
  }
  if (signal == 0) signal = RunCatching(shell, [&] { CommitOwnFiles(shell); });
  shell.fatal_signal = signal;
  if (signal != 0) shell.status = Killed(signal).status();
  return shell.status;
}

int RunForked(Shell& child, const syntax::Command& command) {
  child.final_command = &command;
  return RunToExit(child, [&] { Execute(child, command); });
}

int CheckedChildStatus(int status) {
  if (status > 128) CheckBudgetNow();
  return status;
}

int RunInSubshell(Shell& shell, const std::function<int(Shell& child)>& body) {
  int status = 0;
  {
    Task task(Task::Current());
    const TaskScope scope(task);
    const auto child = std::make_unique<Shell>(Fork(shell));  // Off the stack, which nesting fills.
    status = body(*child);
  }
  OnChildrenEnded(shell, 1);
  return CheckedChildStatus(status);
}

int RunSubshell(Shell& shell, const syntax::Subshell& command) {
  shell.line = command.line;
  const int status = RunInSubshell(shell, [&](Shell& child) {
    // A parent with nothing left to do must not keep pipes open, as in $( (job) >log & ).
    if (&command == shell.final_command) shell.fds = {};
    return RunParenthesized(child, command);
  });
  if (shell.traps.running.none()) shell.command = &command;
  return Conclude(shell, command, status);
}

std::string SubstituteCommand(Shell& shell, const syntax::Part& part) {
  if (part.kind == syntax::PartKind::kCommand && part.command == nullptr) return {};
  const DepthGuard depth;
  const auto capture = std::make_shared<Capture>();
  shell.status = RunInSubshell(shell, [&](Shell& child) {
    child.fds.Set(1, capture->Open());
    child.loop_depth = shell.loop_depth;
    ++child.trace_depth;
    if (!child.options.inherit_errexit && !child.options.posix) child.options.errexit = false;
    return RunSubstitution(child, part);
  });
  shell.substituted = true;
  std::string output = capture->Await();
  if (output.contains('\0')) {
    Warn(shell, "warning: command substitution: ignored null byte in input");
    std::erase(output, '\0');
  }
  output.resize(output.find_last_not_of('\n') + 1);
  return output;
}

}  // namespace shunt::shell
