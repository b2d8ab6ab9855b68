// What stands in for the kernel's process table: numbers for shells and jobs, signals and waiting.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/task.h"
#include "base/wait.h"
#include "syntax/tree.h"

namespace shunt::shell {

// A subshell on a thread of its own, which may outlive the line that started it.
class Job {
 public:
  static constexpr int kRunning = -1;

  bool done() const { return status != kRunning; }

  int pid = 0;
  std::shared_ptr<const syntax::Command> command;
  MemoryCharge charge{sizeof(Job)};
  std::atomic<bool> was_killed{false};
  std::atomic<int> status{kRunning};
};

// One for each session. Thread-safe.
class ProcessTable {
 public:
  ProcessTable();

  int session_pid() const { return session_pid_; }
  int NewPid() { return next_pid_++; }

  // Signals to `pid` reach `task` until it is removed.
  void Add(int pid, Task& task);
  void Remove(int pid);
  // False if there is no such process.
  bool Signal(int pid, int number);
  void SignalAll(int number);

  void AddJob(const Job& job, Task& task);
  void FinishJob(Job& job, int status);

  // Blocks until `ready()`, which is asked whenever a job ends or the task gets a signal.
  template <typename Predicate>
  void WaitUntil(Predicate ready) {
    std::unique_lock lock(mutex_);
    changed_.Wait(lock, ready);
  }
  void WaitForJobs();
  // Also kills those that are still to start.
  void KillJobs();

 private:
  const int session_pid_;
  std::atomic<int> next_pid_{session_pid_ + 1};
  std::mutex mutex_;
  Condition changed_;
  std::vector<std::pair<int, Task*>> tasks_;
  int running_jobs_ = 0;
  bool closing_ = false;
};

}  // namespace shunt::shell
