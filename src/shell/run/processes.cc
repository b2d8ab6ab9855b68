#include "shell/run/processes.h"

#include <algorithm>
#include <csignal>
#include <iterator>
#include <set>

#include "base/text/path.h"
#include "shell/shell.h"

namespace shunt::shell {

using std::chrono_literals::operator""ms;

ProcessTable::Entry* ProcessTable::Nearest(const Task* task) {
  for (; task != nullptr; task = task->parent()) {
    const auto entry = std::ranges::find(entries_, task, &Entry::task);
    if (entry != entries_.end()) return &*entry;
  }
  return nullptr;
}

// Of those that share a pid, the innermost shell, since it may have traps.
ProcessTable::Entry* ProcessTable::Recipient(int pid) {
  Entry* recipient = nullptr;
  for (Entry& entry : entries_) {
    if (entry.pid == pid && (recipient == nullptr || entry.is_shell)) recipient = &entry;
  }
  return recipient;
}

void ProcessTable::Push(const Entry& entry) {
  entries_.push_back(entry);
  if (closing_) entry.task->Signal(SIGKILL);
}

ProcessTable::Entry& ProcessTable::Identify(Entry& entry) {
  if (entry.parent_pid != 0) return entry;
  Entry* const parent = Nearest(entry.task->parent());
  entry.parent_pid = parent != nullptr ? Identify(*parent).pid : session_pid_;
  if (entry.pid != 0) return entry;
  const bool replaces =
      parent != nullptr && parent->task == entry.task->parent() && parent->task->stands_in();
  entry.pid = replaces ? parent->pid : NewPid();
  if (replaces) entry.parent_pid = parent->parent_pid;
  return entry;
}

int ProcessTable::GroupOf(const Task* task) {
  const Entry* entry = Nearest(task);
  while (entry != nullptr && entry->group == 0) entry = Nearest(entry->task->parent());
  return entry != nullptr ? entry->group : session_pid_;
}

void ProcessTable::Add(int pid, Task& task) {
  const std::lock_guard lock(mutex_);
  if (pid != session_pid_) return Push({.task = &task, .pid = pid, .is_shell = true});
  Push({.task = &task, .since = started_, .pid = pid, .parent_pid = 1, .is_shell = true});
}

void ProcessTable::AddCommand(Task& task, const Process& process) {
  const std::lock_guard lock(mutex_);
  Push({.task = &task, .command = &process});
}

ProcessTable::Identity ProcessTable::AddShell() {
  const std::lock_guard lock(mutex_);
  Entry& entry = Identify(*Nearest(Task::Current()));
  entry.is_shell = true;
  return {entry.pid, entry.parent_pid};
}

void ProcessTable::Remove(const Task& task) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.task == &task; });
}

bool ProcessTable::Signal(int pid, int number) {
  const std::lock_guard lock(mutex_);
  if (number != 0) last_signal_ = Clock::now();
  if (pid <= 0) return false;
  if (const Entry* entry = Recipient(pid)) {
    entry->task->Signal(number);
    return true;
  }
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return entry.real != nullptr && entry.real->Signal(pid, number);
  });
}

bool ProcessTable::SignalGroup(int group, int number) {
  const std::lock_guard lock(mutex_);
  last_signal_ = Clock::now();
  if (group == 0) group = GroupOf(Task::Current());
  std::set<int> members;
  for (Entry& entry : entries_) {
    if (GroupOf(entry.task) == group) members.insert(Identify(entry).pid);
  }
  for (const int pid : members) Recipient(pid)->task->Signal(number);
  return !members.empty();
}

int ProcessTable::PidOfCaller() {
  const std::lock_guard lock(mutex_);
  return Identify(*Nearest(Task::Current())).pid;
}

void ProcessTable::StartGroup() {
  const std::lock_guard lock(mutex_);
  const int pid = Identify(*Nearest(Task::Current())).pid;
  for (Entry& entry : entries_) {
    if (entry.pid == pid) entry.group = pid;
  }
}

void ProcessTable::ShowRealProcesses(const RealProcesses* processes) {
  const std::lock_guard lock(mutex_);
  if (Entry* entry = Nearest(Task::Current())) entry->real = processes;
}

// A real `ps` takes longer to start than a job takes to begin its command or to die. This one does
// not, and would show neither.
bool ProcessTable::IsSettled() {
  const Clock::time_point now = Clock::now();
  const auto root_of = [](const Task* task) {
    while (task->parent() != nullptr) task = task->parent();
    return task;
  };
  std::set<const Task*> busy{root_of(Task::Current())};
  for (const Entry& entry : entries_) {
    if (entry.command != nullptr && now - entry.since >= 5ms) busy.insert(root_of(entry.task));
  }
  return now - last_signal_ >= 20ms && std::ranges::all_of(entries_, [&](const Entry& entry) {
           return now - entry.since >= 100ms || busy.contains(root_of(entry.task));
         });
}

void ProcessTable::Describe(Entry& entry, std::vector<ProcessInfo>& processes) {
  Identify(entry);
  ProcessInfo own{.name = "bash", .words = {"bash"}};
  if (const Process* command = entry.command) {
    own.name = BaseName(command->script.empty() ? command->argv.front() : command->script);
    own.words = command->argv;
    if (command->alias) own.words.front() = *command->alias;
  }
  std::vector<ProcessInfo> found =
      entry.real != nullptr ? entry.real->Describe() : std::vector<ProcessInfo>();
  if (found.empty()) found.push_back(own);
  if (found.front().words == own.words) found.front().name = own.name;
  const int first = found.front().pid;
  for (ProcessInfo& process : found) {
    process.own_pid = process.pid;
    process.group = GroupOf(entry.task);
    process.niceness = entry.task->niceness();
    if (process.parent_pid == first) process.parent_pid = entry.pid;
  }
  found.front().pid = entry.pid;
  found.front().parent_pid = entry.parent_pid;
  found.front().age = Clock::now() - entry.since;
  if (entry.task == Task::Current()) found.front().state = 'R';
  std::erase_if(processes, [&](const ProcessInfo& replaced) { return replaced.pid == entry.pid; });
  std::ranges::move(found, std::back_inserter(processes));
}

std::vector<ProcessInfo> ProcessTable::List() {
  StartWaitingTasks();
  std::unique_lock lock(mutex_);
  for (const Deadline latest = Clock::now() + 100ms; !IsSettled() && Clock::now() < latest;)
    changed_.Wait(lock, [] { return false; }, Clock::now() + 1ms);
  std::vector<ProcessInfo> processes;
  for (Entry& entry : entries_) Describe(entry, processes);
  std::ranges::sort(processes, {}, &ProcessInfo::pid);
  return processes;
}

void ProcessTable::AddJob(const Job& job, Task& task, const Task& starter) {
  const std::lock_guard lock(mutex_);
  Push({.task = &task,
        .pid = job.pid,
        .parent_pid = job.parent_pid,
        .group = GroupOf(&starter),
        .is_shell = true});
  ++running_jobs_;
}

void ProcessTable::FinishJob(Job& job, const Task& task, int status) {
  Remove(task);
  const std::lock_guard lock(mutex_);
  job.status = status;
  --running_jobs_;
  if (const Entry* parent = Recipient(job.parent_pid)) parent->task->Signal(SIGCHLD);
  changed_.NotifyAll();
}

void ProcessTable::WaitForJobs() {
  WaitUntil([this] { return running_jobs_ == 0; });
}

void ProcessTable::KillJobs() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  for (const Entry& entry : entries_) entry.task->Signal(SIGKILL);
}

int ProcessId(Shell& shell) {
  if (shell.subshell_pid == 0) {
    ProcessTable& processes = *shell.services->processes;
    shell.subshell_pid = processes.NewPid();
    processes.Add(shell.subshell_pid, *Task::Current());
  }
  return shell.subshell_pid;
}

}  // namespace shunt::shell
