#include "shell/run/processes.h"

#include <algorithm>
#include <csignal>

#include "shell/shell.h"

namespace shunt::shell {

// Sessions start from different numbers, since scripts put $$ into the names of shared files.
ProcessTable::ProcessTable()
    : session_pid_(1000 + static_cast<int>(Clock::now().time_since_epoch().count() % 4'000'000)) {}

void ProcessTable::Add(int pid, Task& task) {
  const std::lock_guard lock(mutex_);
  tasks_.emplace_back(pid, &task);
  if (closing_) task.Signal(SIGKILL);
}

void ProcessTable::Remove(int pid) {
  const std::lock_guard lock(mutex_);
  std::erase_if(tasks_, [&](const auto& entry) { return entry.first == pid; });
}

bool ProcessTable::Signal(int pid, int number) {
  const std::lock_guard lock(mutex_);
  const auto entry = std::ranges::find(tasks_, pid, &std::pair<int, Task*>::first);
  if (entry == tasks_.end()) return false;
  entry->second->Signal(number);
  return true;
}

void ProcessTable::SignalAll(int number) {
  const std::lock_guard lock(mutex_);
  for (const auto& [pid, task] : tasks_) task->Signal(number);
}

void ProcessTable::AddJob(const Job& job, Task& task) {
  Add(job.pid, task);
  const std::lock_guard lock(mutex_);
  ++running_jobs_;
}

void ProcessTable::FinishJob(Job& job, int status) {
  Remove(job.pid);
  const std::lock_guard lock(mutex_);
  job.status = status;
  --running_jobs_;
  changed_.NotifyAll();
}

void ProcessTable::WaitForJobs() {
  WaitUntil([this] { return running_jobs_ == 0; });
}

void ProcessTable::KillJobs() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  for (const auto& [pid, task] : tasks_) task->Signal(SIGKILL);
}

int ProcessId(Shell& shell) {
  if (shell.subshell_pid == 0) {
    ProcessTable& processes = *shell.dispatcher->processes;
    shell.subshell_pid = processes.NewPid();
    processes.Add(shell.subshell_pid, *Task::Current());
  }
  return shell.subshell_pid;
}

}  // namespace shunt::shell
