// wait, jobs, disown, fg and bg.
#include <algorithm>
#include <csignal>

#include "base/scope_exit.h"
#include "base/tasks/signals.h"
#include "base/text/text.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/control.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

using Jobs = std::vector<std::shared_ptr<Job>>;

bool IsDone(const std::shared_ptr<Job>& job) { return job->done(); }

bool IsChild(const Shell& shell, const JobEntry& entry) {
  return entry.owner == shell.subshell_pid;
}

// Waits until one of `jobs` has ended. If a trapped signal comes first, gives the status for that.
std::optional<int> AwaitAny(Shell& shell, std::span<const std::shared_ptr<Job>> jobs) {
  Task& task = *Task::Current();
  while (true) {
    shell.services->processes->WaitUntil(
        [&] { return std::ranges::any_of(jobs, IsDone) || task.HasTrappedSignal(); });
    const int signal = task.TakeTrappedSignal();
    task.Signal(signal);  // It was only looked at.
    if (signal == SIGCHLD) RunSignalTraps(shell);
    if (shell.flow != Flow::kNext) return shell.status;
    if (std::ranges::any_of(jobs, IsDone)) return std::nullopt;
    if (signal != SIGCHLD) return Killed(signal).status();
  }
}

// Notes that the status of a finished job has been collected, and returns it.
int Reap(Invocation& call, const BuiltinOptions& options, const Job& job) {
  if (const JobEntry* found = FindJobByPid(call.shell, job.pid)) {
    JobEntry& entry = ModifyJob(call.shell, *found);
    entry.listed = false;
    entry.reaped = true;
  }
  ForgetCoprocess(call.shell, job);
  const std::optional<std::string_view> variable = options.Value('p');
  if (variable && !SetReference(call.shell, *variable, std::to_string(job.pid))) return 1;
  return job.status;
}

// The child that a word names, or else the status after a message.
std::expected<std::shared_ptr<Job>, int> FindChild(Invocation& call, const std::string& word) {
  const std::optional<int64_t> pid = word.starts_with('-') ? std::nullopt : ParseInteger(word);
  if (!pid && !word.starts_with('%')) {
    call.Warn("`{}': not a pid or valid job spec", word);
    return std::unexpected(1);
  }
  const JobEntry* entry = pid ? FindJobByPid(call.shell, *pid) : FindJob(call, word);
  if (entry != nullptr && IsChild(call.shell, *entry)) return entry->job;
  if (pid) call.Warn("pid {} is not a child of this shell", *pid);
  if (!pid && entry != nullptr) call.Warn("{}: no such job", word);
  return std::unexpected(kNotFoundStatus);
}

int WaitForAll(Shell& shell) {
  const CopyOnWrite<std::vector<JobEntry>> jobs = shell.jobs;  // A trap may change them.
  for (const JobEntry& entry : *jobs) {
    // Of the process substitutions, only the latest is awaited.
    const bool counts = entry.number != 0 || entry.job->pid == shell.last_job_pid;
    if (!counts || !IsChild(shell, entry)) continue;
    if (const std::optional<int> status = AwaitAny(shell, {&entry.job, 1})) return *status;
    ForgetCoprocess(shell, *entry.job);
  }
  std::erase_if(shell.jobs.Write(), [](const JobEntry& entry) { return entry.job->done(); });
  return 0;
}

int WaitForNext(Invocation& call, const BuiltinOptions& options) {
  Jobs jobs;
  for (const std::string& word : options.operands) {
    const auto job = FindChild(call, word);
    if (job && !FindJobByPid(call.shell, (*job)->pid)->reaped) jobs.push_back(*job);
  }
  for (const JobEntry& entry : *call.shell.jobs) {
    const bool is_awaited = entry.number != 0 && !entry.reaped && IsChild(call.shell, entry);
    if (is_awaited && options.operands.empty()) jobs.push_back(entry.job);
  }
  if (jobs.empty()) return kNotFoundStatus;
  if (const std::optional<int> status = AwaitAny(call.shell, jobs)) return *status;
  return Reap(call, options, **std::ranges::find_if(jobs, IsDone));
}

std::string DescribeState(int status, bool was_killed) {
  if (status == Job::kRunning) return "Running";
  if (was_killed) return SignalDescription(status - 128);
  return status == 0 ? "Done" : fmt::format("Exit {}", status);
}

// Returns whether it reported the job's end.
bool PrintJob(Invocation& call, const BuiltinOptions& options, const JobEntry& entry, char mark) {
  const Job& job = *entry.job;
  const int status = job.status;
  const bool runs = status == Job::kRunning;
  const char filter = options.LastOf("rs");
  if (filter == 's' || (filter == 'r' && !runs)) return false;
  const char format = options.LastOf("lpn");
  if (format == 'n' && runs) return false;
  if (format == 'p') {
    call.out.Print("{}\n", job.pid);
    return false;
  }
  call.out.Print("[{}]{} {} {:<24}{}{}\n", entry.number, mark,
                 format == 'l' ? fmt::format("{:5}", job.pid) : "",
                 DescribeState(status, job.was_killed), syntax::PrintCommand(*job.command),
                 runs ? " &" : "");
  return !runs;
}

// jobs -x: runs a command with process numbers in place of the names of jobs.
int RunWithPids(Invocation& call, std::span<const std::string> words) {
  Arguments arguments{.words = {words.begin(), words.end()}};
  for (std::string& word : arguments.words) {
    const JobEntry* entry = word.starts_with('%') ? FindJob(call, word) : nullptr;
    if (entry != nullptr) word = std::to_string(entry->job->pid);
  }
  return words.empty() ? 0 : RunWords(call.shell, arguments);
}

const JobEntry* FindJobOrPid(Invocation& call, std::string_view word) {
  const std::optional<int64_t> pid = ParseInteger(word);
  if (!pid) return FindJob(call, word);
  const JobEntry* entry = FindJobByPid(call.shell, *pid);
  if (entry == nullptr) call.Warn("{}: no such job", word);
  return entry;
}

}  // namespace

int WaitBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "fnp:");
  if (!options) return kUsageStatus;
  if (const std::optional<std::string_view> variable = options->Value('p')) {
    if (!CheckReference(call, *variable) || !UnsetVariable(call.shell, *variable)) return 1;
  }
  const ScopeExit catch_up([&] { FollowDirectory(call.shell); });
  if (options->Has('n')) return WaitForNext(call, *options);
  if (options->operands.empty()) return WaitForAll(call.shell);
  int status = 0;
  for (const std::string& word : options->operands) {
    const auto job = FindChild(call, word);
    if (const auto interrupted = job ? AwaitAny(call.shell, {&*job, 1}) : std::nullopt) {
      return *interrupted;
    }
    status = job ? Reap(call, *options, **job) : job.error();
  }
  return status;
}

int JobsBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "lnprsx");
  if (!options) return kUsageStatus;
  if (options->Has('x')) return RunWithPids(call, options->operands);
  call.shell.jobs.Write();  // From here on, the entries stay where they are.
  const std::vector<const JobEntry*> listed = ListedJobs(call.shell);
  std::vector<const JobEntry*> chosen;
  for (const std::string& spec : options->operands) chosen.push_back(FindJob(call, spec));
  const bool all_found = std::erase(chosen, nullptr) == 0;
  for (const JobEntry* entry : options->operands.empty() ? listed : chosen) {
    const char mark = entry == listed.back() ? '+' : entry == listed.rbegin()[1] ? '-' : ' ';
    if (PrintJob(call, *options, *entry, mark)) ModifyJob(call.shell, *entry).listed = false;
  }
  return all_found ? 0 : 1;
}

int DisownBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "ahr");
  if (!options) return kUsageStatus;
  std::vector<JobEntry>& jobs = call.shell.jobs.Write();
  std::vector<const JobEntry*> chosen;
  for (const std::string& word : options->operands) chosen.push_back(FindJobOrPid(call, word));
  if (chosen.empty()) chosen = ListedJobs(call.shell);
  if (options->operands.empty() && options->LastOf("ar") == 0) {
    if (chosen.empty()) call.Warn("current: no such job");
    chosen = {chosen.empty() ? nullptr : chosen.back()};
  }
  const bool all_found = std::erase(chosen, nullptr) == 0;
  // The shell sends no SIGHUP, which is all that -h would prevent.
  for (const JobEntry* entry : chosen) {
    if (options->Has('h') || (options->Has('r') && entry->job->done())) continue;
    ModifyJob(call.shell, *entry).owner = 0;
  }
  std::erase_if(jobs, [](const JobEntry& entry) { return entry.owner == 0; });
  return all_found ? 0 : 1;
}

int ForegroundBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "");
  if (!options) return kUsageStatus;
  if (!call.shell.options.monitor) {
    call.Warn("no job control");
    return 1;
  }
  const JobEntry* entry = FindJob(call, call.args.empty() ? "%+" : call.args.front());
  if (entry == nullptr) return 1;
  if (call.name == "bg") {
    call.Warn("job {} already in background", entry->number);
    return 0;
  }
  const std::shared_ptr<Job> job = entry->job;
  call.out.WriteLine(syntax::PrintCommand(*job->command));
  call.out.Flush();
  if (const std::optional<int> status = AwaitAny(call.shell, {&job, 1})) return *status;
  return Reap(call, *options, *job);
}

}  // namespace shunt::shell
