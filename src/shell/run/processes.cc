#include "shell/run/processes.h"

#include <algorithm>
#include <csignal>

#include "shell/shell.h"

namespace shunt::shell {

// Sessions start from different numbers, since scripts put $$ into the names of shared files.
ProcessTable::ProcessTable()
    : session_pid_(1000 + static_cast<int>(Clock::now().time_since_epoch().count() % 4'000'000)) {}

ProcessTable::Entry* ProcessTable::Find(int pid) {
  const auto entry = std::ranges::find(entries_.rbegin(), entries_.rend(), pid, &Entry::pid);
  return entry == entries_.rend() ? nullptr : &*entry;
}

void ProcessTable::Add(int pid, Task& task, int parent_pid) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({.pid = pid, .task = &task, .parent_pid = parent_pid});
  if (closing_) task.Signal(SIGKILL);
}

void ProcessTable::Remove(const Task& task) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.task == &task; });
}

void ProcessTable::OfferPid(int pid) {
  const std::lock_guard lock(mutex_);
  if (Entry* entry = Find(pid)) entry->is_offered = true;
}

ProcessTable::Identity ProcessTable::AddShell(Task& task) {
  Identity identity{NewPid(), session_pid_};
  std::unique_lock lock(mutex_);
  for (const Task* ancestor = task.parent(); ancestor != nullptr; ancestor = ancestor->parent()) {
    const auto entry = std::ranges::find(entries_, ancestor, &Entry::task);
    if (entry == entries_.end()) continue;
    identity.parent_pid = entry->pid;
    if (entry->is_offered && ancestor == task.parent()) {
      identity = {entry->pid, entry->parent_pid != 0 ? entry->parent_pid : session_pid_};
    }
    break;
  }
  lock.unlock();
  Add(identity.pid, task, identity.parent_pid);
  return identity;
}

bool ProcessTable::Signal(int pid, int number) {
  const std::lock_guard lock(mutex_);
  const Entry* entry = Find(pid);
  if (entry != nullptr) entry->task->Signal(number);
  return entry != nullptr;
}

void ProcessTable::SignalAll(int number) {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) entry.task->Signal(number);
}

void ProcessTable::AddJob(const Job& job, Task& task) {
  Add(job.pid, task, job.parent_pid);
  const std::lock_guard lock(mutex_);
  ++running_jobs_;
}

void ProcessTable::FinishJob(Job& job, const Task& task, int status) {
  Remove(task);
  const std::lock_guard lock(mutex_);
  job.status = status;
  --running_jobs_;
  if (const Entry* parent = Find(job.parent_pid)) parent->task->Signal(SIGCHLD);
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
