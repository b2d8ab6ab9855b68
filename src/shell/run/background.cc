// Copies of the shell that run beside their parent: &, coproc, <( ) and >( ).
#include <csignal>
#include <exception>

#include "base/io/memory_stream.h"
#include "base/io/pipe.h"
#include "base/tasks/cleanup.h"
#include "shell/errors.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"

namespace shunt::shell {
namespace {

constexpr int kHighestPipeDescriptor = 63;

// All that a job's thread needs. The job counts as running for as long as this exists.
class JobRunner {
 public:
  JobRunner(Shell child, std::shared_ptr<Job> job)
      : processes_(child.services->processes),
        budget_(Task::Current()->budget().ForJob()),
        task_(*budget_, Task::Current()->depth()),
        job_(std::move(job)),
        shell_(std::move(child)) {
    Task& starter = *Task::Current();
    task_.ShareAlarm(starter);
    task_.SetNiceness(starter.niceness());
    const TaskScope scope(task_);
    ApplyDispositions(*shell_);
    task_.SetDisposition(SIGINT, Task::Disposition::kIgnore);
    task_.SetDisposition(SIGQUIT, Task::Disposition::kIgnore);
    processes_->AddJob(*job_, task_, starter);
  }

  // Whoever waits for the job may rely on its streams being closed, and may then close the session.
  ~JobRunner() {
    shell_.reset();
    processes_->FinishJob(*job_, task_, status_);
  }
  JobRunner(const JobRunner&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;

  void Run() {
    const TaskScope scope(task_);
    try {
      shell_->final_command = job_->command.get();
      status_ = RunToExit(*shell_, [this] {
        CheckBudgetNow();  // It may have been killed before its thread started.
        Execute(*shell_, *job_->command);
      });
      job_->was_killed = shell_->fatal_signal != 0;
    } catch (const Stop&) {
      if (budget_->ended()) status_ = budget_->ending().status;
    } catch (const std::exception& error) {
      budget_->End({status_, fmt::format("shunt: {}\n", error.what())});
    }
    RunCleanup([this] { shell_->services->gate.EndJob(); });
  }

 private:
  std::shared_ptr<ProcessTable> processes_;
  std::shared_ptr<Budget> budget_;
  Task task_;
  std::shared_ptr<Job> job_;
  std::optional<Shell> shell_;
  int status_ = 125;
};

std::shared_ptr<Job> StartJob(Shell& shell, Shell child,
                              std::shared_ptr<const syntax::Command> command, int number) {
  auto job = std::make_shared<Job>();
  job->parent_pid = ProcessId(shell);
  job->pid = child.subshell_pid = shell.services->processes->NewPid();
  if (command->kind == syntax::CommandKind::kSubshell) --child.subshell_depth;
  job->command = std::move(command);
  child.command = nullptr;
  child.jobs = {};
  StartThread([runner = std::make_unique<JobRunner>(std::move(child), job)] { runner->Run(); });
  RememberJob(shell,
              {.job = job, .number = number, .owner = job->parent_pid, .listed = number != 0});
  return job;
}

// Gives the stream a descriptor from 63 down, as bash does.
int InstallPipeEnd(Shell& shell, StreamPtr stream, int skipped = 0) {
  int fd = kHighestPipeDescriptor;
  while (fd > 2 && (shell.fds.Get(fd) != nullptr || skipped-- > 0)) --fd;
  if (fd == 2) fd = shell.fds.LowestFree(kHighestPipeDescriptor);
  shell.fds.Set(fd, std::move(stream));
  return fd;
}

}  // namespace

int RunBackground(Shell& shell, const syntax::Background& command) {
  const bool is_simple = command.body->kind == syntax::CommandKind::kSimple;
  if (is_simple && !Announce(shell, *command.body)) return shell.status;
  Shell child = Fork(shell);
  if (is_simple) child.traps.armed[kDebugTrap] = child.traps.armed[kErrTrap] = false;
  if (child.fds.Get(0).get() == shell.first_stdin) child.fds.Set(0, MakeTextSource(""));
  StartJob(shell, std::move(child), command.arena->Share(*command.body), NextJobNumber(shell));
  return 0;
}

int RunCoprocess(Shell& shell, const syntax::Coprocess& command) {
  Pipe to_child = MakePipe();
  Pipe from_child = MakePipe();
  Shell child = Fork(shell);
  child.fds.Set(0, std::move(to_child.read_end));
  child.fds.Set(1, std::move(from_child.write_end));
  const std::shared_ptr<Job> job =
      StartJob(shell, std::move(child), command.arena->Share(*command.body), NextJobNumber(shell));
  // bash numbers all four ends, and then closes the child's.
  const int read_fd = InstallPipeEnd(shell, from_child.read_end);
  const int write_fd = InstallPipeEnd(shell, to_child.write_end, 2);
  job->coprocess = command.name;
  job->pipes = {{{read_fd, from_child.read_end}, {write_fd, to_child.write_end}}};
  const bool is_set =
      SetArray(shell, command.name, {std::to_string(read_fd), std::to_string(write_fd)}) &&
      SetVariable(shell, std::string(command.name) + "_PID", std::to_string(job->pid));
  return is_set ? 0 : 1;
}

void ForgetCoprocess(Shell& shell, const Job& job) {
  if (job.coprocess.empty()) return;
  for (const auto& [fd, stream] : job.pipes) {
    if (shell.fds.Get(fd) == stream.lock()) shell.fds.Set(fd, nullptr);
  }
  const std::string pid_name = job.coprocess + "_PID";
  if (GetVariable(shell, pid_name) != std::to_string(job.pid)) return;
  UnsetVariable(shell, job.coprocess);
  UnsetVariable(shell, pid_name);
}

std::string SubstituteProcess(Shell& shell, const syntax::Part& part) {
  const bool child_writes = part.kind == syntax::PartKind::kProcessInput;
  Pipe pipe = MakePipe();
  std::shared_ptr<Job> job;
  if (part.command != nullptr) {
    const DepthGuard depth;
    const auto& background = part.command->As<syntax::Background>();
    Shell child = Fork(shell);
    ++child.trace_depth;
    for (const ProcessSubstitution& other : shell.process_substitutions) {
      if (other.consumer != nullptr) child.fds.Set(other.fd, nullptr);
    }
    child.fds.Set(child_writes ? 1 : 0, std::move(child_writes ? pipe.write_end : pipe.read_end));
    job = StartJob(shell, std::move(child), background.arena->Share(*background.body), 0);
  }
  const int fd = InstallPipeEnd(shell, std::move(child_writes ? pipe.read_end : pipe.write_end));
  shell.process_substitutions.push_back({fd, child_writes ? nullptr : std::move(job)});
  return fmt::format("/dev/fd/{}", fd);
}

StreamPtr SubstitutionScope::CloseLast() {
  const int fd = shell_.process_substitutions.back().fd;
  shell_.process_substitutions.pop_back();
  return shell_.fds.Set(fd, nullptr);
}

void SubstitutionScope::CloseAndWait() {
  while (shell_.process_substitutions.size() > base_) {
    const std::shared_ptr<Job> consumer = shell_.process_substitutions.back().consumer;
    const bool was_last_writer = CloseLast().use_count() == 1;
    if (consumer == nullptr || !was_last_writer) continue;
    shell_.services->processes->WaitUntil([&] { return consumer->done(); });
  }
}

}  // namespace shunt::shell
