// What stands in for the kernel's process table: numbers for shells and jobs, signals and waiting.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/io/stream.h"
#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "syntax/tree.h"

namespace shunt::shell {

// A subshell on a thread of its own, which may outlive the line that started it.
class Job {
 public:
  static constexpr int kRunning = -1;

  bool done() const { return status != kRunning; }

  int pid = 0;
  int parent_pid = 0;
  std::string coprocess;                                       // Its name, if it is one.
  std::array<std::pair<int, std::weak_ptr<Stream>>, 2> pipes;  // The parent's ends of a coprocess.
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
  void Add(int pid, Task& task, int parent_pid = 0);
  void Remove(const Task& task);
  // The process has nothing left to do but run one program, as if by exec.
  void OfferPid(int pid);
  // Adds the task of a new `bash`, under a pid that its parent offered or else a new one.
  struct Identity {
    int pid;
    int parent_pid;
  };
  Identity AddShell(Task& task);
  // False if there is no such process.
  bool Signal(int pid, int number);
  void SignalAll(int number);

  void AddJob(const Job& job, Task& task);
  void FinishJob(Job& job, const Task& task, int status);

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
  struct Entry {
    int pid;
    Task* task;
    bool is_offered = false;
    int parent_pid = 0;
  };

  // The latest one, or null. The caller holds the mutex.
  Entry* Find(int pid);

  const int session_pid_;
  std::atomic<int> next_pid_{session_pid_ + 1};
  std::mutex mutex_;
  Condition changed_;
  std::vector<Entry> entries_;
  int running_jobs_ = 0;
  bool closing_ = false;
};

}  // namespace shunt::shell
