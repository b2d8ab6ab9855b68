#pragma once

// Tasks, which stand in for processes, and the threads that they run on.

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <vector>

#include "base/tasks/budget.h"

namespace shunt {

class Task;
namespace detail {
extern constinit thread_local Task* current_task;
}

// What a process is to a real shell: the unit that a signal reaches. It is cheap, and several may
// nest on one thread. When a task is killed, its descendants get the same signal.
class Task {
 public:
  // kSurvive is kIgnore, except that children do not inherit it.
  enum class Disposition { kDefault, kIgnore, kSurvive, kTrap };

  // The root of a line or a job. `budget` must outlive it.
  explicit Task(Budget& budget, std::size_t depth = 0) : budget_(budget), depth_(depth) {}
  // A child, which `parent` must outlive. It inherits the signals that the parent ignores.
  explicit Task(Task* parent);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  // The task that this thread runs, or null.
  static Task* Current() { return detail::current_task; }

  Budget& budget() const { return budget_; }
  Task* parent() const { return parent_; }
  std::size_t depth() const { return depth_; }

  // Thread-safe. An untrapped signal that is fatal by default makes the next check throw Killed.
  void Signal(int number);
  void SetDisposition(int number, Disposition disposition);
  bool Ignores(int number) const;
  // Signals the task at `when`. Set it before the task runs.
  void SetAlarm(Deadline when, int number);
  // For a job, which has no parent: it gets the next alarm that `starter` would, unless that is
  // cancelled first. So a timeout reaches all that its command has started.
  void ShareAlarm(const Task& starter);
  void CancelAlarm();
  bool alarm_rang() const { return alarm_rang_; }

  // From now on it only waits for one command, as a process that has become that command would not
  // have to. A real program there then gets its signals.
  void StandInForChild(bool stands_in = true) { stands_in_ = stands_in; }
  bool stands_in() const { return stands_in_; }

  // What `nice` has asked for. Children inherit it, and it changes nothing.
  int niceness() const { return niceness_; }
  void SetNiceness(int niceness) { niceness_ = niceness; }

  bool HasTrappedSignal() const { return pending_.load(std::memory_order_relaxed) != 0; }
  // The lowest trapped signal that has arrived, or 0.
  int TakeTrappedSignal();
  // Forgets the signal that killed the task, so that an EXIT trap can still run.
  void Revive() { killed_by_ = 0; }

  // What RequireMemory() has set aside. Only the task's own thread uses it.
  std::size_t set_aside() const { return set_aside_; }
  void SetAside(std::size_t bytes);

  // Throws BudgetEnded or Killed. Only the task's own thread calls these two.
  void Check(Deadline now = Clock::now());
  Deadline NextDeadline() const;

 private:
  friend class DepthGuard;
  friend class SignalRelay;

  Budget& budget_;
  Task* const parent_ = nullptr;
  std::size_t depth_;
  std::size_t set_aside_ = 0;

  std::atomic<int> killed_by_{0};
  std::atomic<std::uint64_t> ignored_{0};
  std::atomic<std::uint64_t> survived_{0};
  std::atomic<std::uint64_t> trapped_{0};
  std::atomic<std::uint64_t> pending_{0};
  std::uint64_t inherited_ = 0;  // Signals already taken over from ancestors.

  Deadline alarm_ = kNever;
  int alarm_signal_ = 0;
  std::shared_ptr<std::atomic<bool>> alarm_cancelled_;
  std::atomic<bool> alarm_rang_{false};
  std::atomic<bool> stands_in_{false};
  int niceness_ = 0;
};

// Whether the current task ignores SIGPIPE, so that a broken pipe is an error like any other.
bool IgnoresBrokenPipes();

// For a scope, takes the signals that would kill the current task or those that stand in for it,
// so that a real process can get them. KILL is not among them.
class SignalRelay {
 public:
  SignalRelay();
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // One that has arrived, or 0.
  int Take();

 private:
  std::vector<std::pair<Task*, std::uint64_t>> taken_;
};

// Makes a task the current one of this thread, for a scope.
class TaskScope {
 public:
  explicit TaskScope(Task& task);
  ~TaskScope();
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;

 private:
  Task* previous_;
};

using TaskBody = std::move_only_function<void()>;

// Runs `body`, which must not throw, on a pooled thread, with no current task. The thread counts
// against the current session's job limit. For work that outlives its caller; else use TaskGroup.
void StartThread(TaskBody body);

// Children of the current task that run side by side, on threads only when needed. One thread
// makes, joins and destroys a group.
class TaskGroup {
 public:
  TaskGroup();
  // Without a Join(), drops the bodies that still wait, and kills and awaits the others.
  ~TaskGroup();
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  // `body` waits its turn in Join(), unless this thread blocks or stays busy for a clock tick: then
  // it starts on another thread. It is destroyed as soon as it returns, which closes the streams
  // that it holds. It should catch Killed and BrokenPipe.
  Task& Add(TaskBody body);

  // Runs what still waits, in order, and awaits the rest. Then rethrows the first exception that
  // left a body, and checks the budget.
  void Join();

 private:
  friend void StartWaitingTasks();

  struct Member {
    Member(Task* parent, TaskBody work) : task(parent), body(std::move(work)) {}
    Task task;
    TaskBody body;
  };

  void Run(Member& member) noexcept;
  void StartWaiting();
  void AwaitThreads();

  Task* const parent_;
  TaskGroup* outer_;  // The thread's groups form a list.
  std::list<Member> members_;
  std::list<Member>::iterator waiting_ = members_.end();

  std::mutex mutex_;
  std::condition_variable idle_;
  int threads_ = 0;
  std::exception_ptr failure_;
};

// Moves every body that waits for this thread to a thread of its own, and gives up this thread's
// turn on the processor. The waits in base/tasks/wait.h call it; so must anything else that may
// block, such as a callback to the host.
void StartWaitingTasks();
// Tells this thread's LongCallScope, if there is one. StartWaitingTasks() does so too.
void NoteLongCall();

}  // namespace shunt
