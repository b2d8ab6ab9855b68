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
#include "toolkit/process.h"
#include "toolkit/process_list.h"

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
class ProcessTable final : public ProcessList {
 public:
  int session_pid() const { return session_pid_; }
  int NewPid() { return next_pid_++; }

  // Signals to `pid` reach the shell in `task` until it is removed.
  void Add(int pid, Task& task);
  // A command gets a pid once someone asks: its parent's, if that stands in for it.
  void AddCommand(Task& task, const Process& process);
  // The current command is a new `bash`.
  struct Identity {
    int pid;
    int parent_pid;
  };
  Identity AddShell();
  void Remove(const Task& task);
  // 0 means the caller's group. False if there is no such group.
  bool SignalGroup(int group, int number);

  std::vector<ProcessInfo> List() override;
  bool Signal(int pid, int number) override;
  int PidOfCaller() override;
  void StartGroup() override;
  void ShowRealProcesses(const RealProcesses* processes) override;

  void AddJob(const Job& job, Task& task, const Task& starter);
  void FinishJob(Job& job, const Task& task, int status);

  // Blocks until `ready()`, which is asked whenever a job ends or the task gets a signal.
  template <typename Predicate>
  void WaitUntil(Predicate ready) {
    std::unique_lock lock(mutex_);
    changed_.Wait(lock, ready);
  }
  bool HasJobs() {
    const std::lock_guard lock(mutex_);
    return running_jobs_ > 0;
  }
  void WaitForJobs();
  // Also kills those that are still to start.
  void KillJobs();

 private:
  struct Entry {
    Task* task;
    const Process* command = nullptr;
    const RealProcesses* real = nullptr;
    Clock::time_point since = Clock::now();
    int pid = 0;
    int parent_pid = 0;
    int group = 0;  // If not that of the entry above it.
    bool is_shell = false;
  };

  // The caller of these holds the mutex. They return null if there is no such entry.
  Entry* Nearest(const Task* task);  // Its own, or that of an ancestor.
  Entry* Recipient(int pid);
  void Push(const Entry& entry);
  Entry& Identify(Entry& entry);
  int GroupOf(const Task* task);
  bool IsSettled();
  void Describe(Entry& entry, std::vector<ProcessInfo>& processes);

  const Clock::time_point started_ = Clock::now();
  Clock::time_point last_signal_;
  // Sessions start from different numbers, since scripts put $$ into the names of shared files.
  const int session_pid_ = 1000 + static_cast<int>(started_.time_since_epoch().count() % 4'000'000);
  std::atomic<int> next_pid_{session_pid_ + 1};
  std::mutex mutex_;
  Condition changed_;
  std::vector<Entry> entries_;
  int running_jobs_ = 0;
  bool closing_ = false;
};

}  // namespace shunt::shell
