#include "shell/run/job_table.h"

#include <algorithm>
#include <csignal>

#include "base/text/text.h"
#include "shell/run/processes.h"
#include "shell/run/run.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

template <typename Predicate>
const JobEntry* FindLatest(const Shell& shell, Predicate matches) {
  const auto found = std::find_if(shell.jobs->rbegin(), shell.jobs->rend(), matches);
  return found == shell.jobs->rend() ? nullptr : &*found;
}

bool IsFinishedAndListed(const JobEntry& entry) { return entry.listed && entry.job->done(); }

void ForgetEndedCoprocesses(Shell& shell) {
  const CopyOnWrite<std::vector<JobEntry>> jobs = shell.jobs;  // A hook may change them.
  for (const JobEntry& entry : *jobs) {
    if (entry.owner == shell.subshell_pid && entry.job->done()) ForgetCoprocess(shell, *entry.job);
  }
}

}  // namespace

int NextJobNumber(const Shell& shell) {
  const JobEntry* last = FindLatest(shell, [](const JobEntry& entry) { return entry.listed; });
  return last == nullptr ? 1 : last->number + 1;
}

// As in bash, the statuses of only so many finished jobs are remembered.
void RememberJob(Shell& shell, JobEntry entry) {
  constexpr size_t kRemembered = 4096;
  std::vector<JobEntry>& jobs = shell.jobs.Write();
  if (jobs.size() >= 2 * kRemembered) {
    const auto recent = jobs.end() - kRemembered;
    const auto is_done = [](const JobEntry& old) { return old.job->done(); };
    jobs.erase(std::remove_if(jobs.begin(), recent, is_done), recent);
  }
  shell.last_job_pid = entry.job->pid;
  jobs.push_back(std::move(entry));
}

int CountEndedChildren(Shell& shell) {
  int count = std::exchange(shell.traps.ended_children, 0);
  for (JobEntry& entry : shell.jobs.Write()) {
    const bool has_ended = entry.owner == shell.subshell_pid && entry.job->done();
    if (has_ended && !std::exchange(entry.counted, true)) ++count;
  }
  return count;
}

void OnChildrenEnded(Shell& shell, int count) {
  FollowDirectory(shell);
  if (shell.traps.armed[SIGCHLD] && !shell.traps.running[SIGCHLD]) {
    shell.traps.ended_children += count;
    Task::Current()->Signal(SIGCHLD);
  }
  if (!shell.jobs->empty()) ForgetEndedCoprocesses(shell);
  // This is when `bash -c` forgets the jobs that have finished.
  if (shell.options.input != 'c' || shell.is_subshell) return;
  if (std::ranges::none_of(*shell.jobs, IsFinishedAndListed)) return;
  for (JobEntry& entry : shell.jobs.Write()) {
    if (IsFinishedAndListed(entry)) entry.listed = false;
  }
}

std::vector<const JobEntry*> ListedJobs(const Shell& shell) {
  std::vector<const JobEntry*> listed;
  for (const JobEntry& entry : *shell.jobs) {
    if (entry.listed) listed.push_back(&entry);
  }
  return listed;
}

const JobEntry* FindJob(Invocation& call, std::string_view spec) {
  const std::string_view key = spec.substr(spec.starts_with('%') ? 1 : 0);
  std::vector<const JobEntry*> jobs = ListedJobs(call.shell);
  if (key.empty() || key == "%" || key == "+" || key == "-") {
    if (key == "-" && jobs.size() > 1) jobs.pop_back();
    if (!jobs.empty()) return jobs.back();
  }
  const std::optional<int> number = ParseInteger<int>(key);
  std::erase_if(jobs, [&](const JobEntry* entry) {
    if (number) return entry->number != *number;
    const std::string text = syntax::PrintCommand(*entry->job->command);
    return key.starts_with('?') ? !text.contains(key.substr(1)) : !text.starts_with(key);
  });
  if (jobs.size() == 1) return jobs.front();
  jobs.empty() ? call.Warn("{}: no such job", spec) : call.Warn("{}: ambiguous job spec", key);
  return nullptr;
}

const JobEntry* FindJobByPid(const Shell& shell, int64_t pid) {
  return FindLatest(shell, [&](const JobEntry& entry) { return entry.job->pid == pid; });
}

JobEntry& ModifyJob(Shell& shell, const JobEntry& entry) {
  const auto position = static_cast<size_t>(&entry - shell.jobs->data());
  return shell.jobs.Write()[position];
}

}  // namespace shunt::shell
