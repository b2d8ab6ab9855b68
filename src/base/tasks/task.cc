#include "base/tasks/task.h"

#include <bit>
#include <csignal>
#include <utility>

#include "base/tasks/charge.h"
#include "base/tasks/cpu_share.h"
#include "base/tasks/process_lease.h"
#include "base/tasks/stack.h"
#include "base/tasks/thread_pool.h"
#include "shunt/caller.h"

namespace shunt {
namespace {

using detail::current_task;
constinit thread_local TaskGroup* innermost_group = nullptr;
constinit thread_local const std::function<void()>* long_call_preparation = nullptr;

constexpr std::uint64_t Bit(int signal) { return std::uint64_t{1} << ((signal - 1) & 63); }

// There is no job control, so the signals that would suspend a process are harmless too.
constexpr std::uint64_t kHarmlessByDefault = Bit(SIGCHLD) | Bit(SIGCONT) | Bit(SIGURG) |
                                             Bit(SIGWINCH) | Bit(SIGSTOP) | Bit(SIGTSTP) |
                                             Bit(SIGTTIN) | Bit(SIGTTOU);

// Counts one thread against its session and its line, for as long as it exists.
class ThreadCharge {
 public:
  explicit ThreadCharge(Budget& budget) : quota_(budget.quota()), of_line_(budget.line_threads()) {
    ++quota_->threads;
    ++*of_line_;
  }
  ~ThreadCharge() {
    memory_.Set(0);
    --quota_->threads;
    --*of_line_;
  }
  ThreadCharge(const ThreadCharge&) = delete;
  ThreadCharge& operator=(const ThreadCharge&) = delete;

 private:
  // The start of its stack, and the buffers of a command.
  Charge memory_{Resource::kOverhead, 256 << 10};
  const std::shared_ptr<Quota> quota_;
  const std::shared_ptr<std::atomic<int>> of_line_;
};

void StartThreadFor(Budget& budget, TaskBody body) {
  auto charge = std::make_unique<ThreadCharge>(budget);
  if (budget.quota()->threads > budget.quota()->limits.jobs) {
    budget.End(Limit::kJobs);
    throw BudgetEnded();
  }
  const Expected<void> started =
      RunOnPool([charge = std::move(charge), body = std::move(body)]() mutable {
        std::exchange(body, nullptr)();
        charge.reset();
      });
  if (started) return;
  budget.End({125, "shunt: cannot start a thread: " + started.error().Message() + "\n"});
  throw BudgetEnded();
}

}  // namespace

Task::Task(Task* parent)
    : budget_(parent->budget_),
      parent_(parent),
      depth_(parent->depth_),
      ignored_(parent->ignored_.load(std::memory_order_relaxed)),
      inherited_(parent->inherited_),
      niceness_(parent->niceness_) {}

constinit thread_local Task* detail::current_task = nullptr;

void Task::Signal(int number) {
  if (number <= 0) return;
  if (number == SIGKILL) {
    killed_by_ = number;
  } else if ((trapped_ & Bit(number)) != 0) {
    pending_ |= Bit(number);
  } else if (((ignored_ | survived_ | kHarmlessByDefault) & Bit(number)) == 0) {
    int alive = 0;
    killed_by_.compare_exchange_strong(alive, number);
  }
  budget_.WakeSleepers();
}

void Task::SetDisposition(int number, Disposition disposition) {
  const auto set = [bit = Bit(number)](std::atomic<std::uint64_t>& signals, bool is_wanted) {
    if (((signals & bit) != 0) != is_wanted) signals ^= bit;
  };
  set(ignored_, disposition == Disposition::kIgnore);
  set(survived_, disposition == Disposition::kSurvive);
  set(trapped_, disposition == Disposition::kTrap);
}

bool Task::Ignores(int number) const { return (ignored_ & Bit(number)) != 0; }

bool IgnoresBrokenPipes() { return current_task != nullptr && current_task->Ignores(SIGPIPE); }

void Task::SetAlarm(Deadline when, int number) {
  alarm_ = when;
  alarm_signal_ = number;
  alarm_cancelled_ = std::make_shared<std::atomic<bool>>(false);
}

void Task::ShareAlarm(const Task& starter) {
  for (const Task* task = &starter; task != nullptr; task = task->parent_) {
    if (task->alarm_ >= alarm_ || task->alarm_rang_ || *task->alarm_cancelled_) continue;
    alarm_ = task->alarm_;
    alarm_signal_ = task->alarm_signal_;
    alarm_cancelled_ = task->alarm_cancelled_;
  }
}

void Task::CancelAlarm() {
  if (alarm_cancelled_ != nullptr) *alarm_cancelled_ = true;
}

int Task::TakeTrappedSignal() {
  const std::uint64_t pending = pending_;
  if (pending == 0) return 0;
  const int number = std::countr_zero(pending) + 1;
  pending_ &= ~Bit(number);
  return number;
}

void Task::Check(Deadline now) {
  if (now >= budget_.deadline()) budget_.End(Limit::kTime);
  // What has no deadline is shunt's own tidying up.
  if (HasProcessLeaseLapsed(budget_.start(), now) && budget_.deadline() != kNever)
    budget_.End({kShuntFailedStatus, "shunt: this server's lease has ended\n"});
  if (budget_.ended()) throw BudgetEnded();
  for (Task* task = this; task != nullptr; task = task->parent_) {
    if (now >= task->alarm_ && !task->alarm_rang_.exchange(true) && !*task->alarm_cancelled_) {
      task->Signal(task->alarm_signal_);
    }
    const int number = task->killed_by_;
    if (task == this || number == 0 || (inherited_ & Bit(number)) != 0) continue;
    if (number != SIGKILL) inherited_ |= Bit(number);
    Signal(number);
  }
  if (const int number = killed_by_) throw Killed(number);
}

Deadline Task::NextDeadline() const {
  Deadline next = budget_.deadline();
  for (const Task* task = this; task != nullptr; task = task->parent_) {
    if (!task->alarm_rang_) next = std::min(next, task->alarm_);
  }
  return next;
}

SignalRelay::SignalRelay() {
  for (Task* task = current_task; task != nullptr && (task == current_task || task->stands_in_);
       task = task->parent_) {
    taken_.emplace_back(task, ~(task->ignored_ | task->trapped_ | kHarmlessByDefault));
    task->trapped_ |= taken_.back().second;
  }
}

SignalRelay::~SignalRelay() {
  for (const auto& [task, signals] : taken_) {
    task->trapped_ &= ~signals;
    task->pending_ &= ~signals;
  }
}

int SignalRelay::Take() {
  for (const auto& [task, signals] : taken_) {
    if ((task->pending_ & signals) == 0) continue;
    const int number = std::countr_zero(task->pending_ & signals) + 1;
    task->pending_ &= ~Bit(number);
    return number;
  }
  return 0;
}

TaskScope::TaskScope(Task& task) : previous_(std::exchange(current_task, &task)) {}

TaskScope::~TaskScope() {
  std::exchange(current_task, previous_)->SetAside(0);
  if (previous_ != nullptr) return;
  ReleaseStack();
  CpuShare::Yield();
}

void StartThread(TaskBody body) { StartThreadFor(current_task->budget(), std::move(body)); }

TaskGroup::TaskGroup() : parent_(current_task), outer_(innermost_group) {
  // Brings the tick up to date, so that a stale one does not send the members to threads at once.
  CheckBudget();
  innermost_group = this;
}

TaskGroup::~TaskGroup() {
  TaskGroup** link = &innermost_group;
  while (*link != this) link = &(*link)->outer_;
  *link = outer_;

  members_.erase(waiting_, members_.end());
  for (Member& member : members_) member.task.Signal(SIGKILL);
  AwaitThreads();
}

Task& TaskGroup::Add(TaskBody body) {
  members_.emplace_back(parent_, std::move(body));
  if (waiting_ == members_.end()) --waiting_;
  return members_.back().task;
}

void TaskGroup::Join() {
  while (waiting_ != members_.end()) Run(*waiting_++);
  bool busy = false;
  {
    const std::lock_guard lock(mutex_);
    busy = threads_ > 0;
  }
  if (busy) {
    StartWaitingTasks();
    AwaitThreads();
  }
  members_.clear();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  parent_->Check();
}

void TaskGroup::Run(Member& member) noexcept {
  const TaskScope scope(member.task);
  try {
    std::exchange(member.body, nullptr)();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void TaskGroup::StartWaiting() {
  for (; waiting_ != members_.end(); ++waiting_) {
    // Held until the count is up, so the thread cannot count itself down first.
    const std::lock_guard starting(mutex_);
    StartThreadFor(parent_->budget(), [this, &member = *waiting_] {
      Run(member);
      const std::lock_guard finished(mutex_);
      if (--threads_ == 0) idle_.notify_one();
    });
    ++threads_;
  }
}

// Needs no check of its own: whatever would stop this task stops its children first.
void TaskGroup::AwaitThreads() {
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [this] { return threads_ == 0; });
}

LongCallScope::LongCallScope(std::function<void()> prepare)
    : prepare_(std::move(prepare)), outer_(std::exchange(long_call_preparation, &prepare_)) {}

LongCallScope::~LongCallScope() { long_call_preparation = outer_; }

void NoteLongCall() {
  if (const auto* const prepare = std::exchange(long_call_preparation, nullptr)) (*prepare)();
}

void StartWaitingTasks() {
  NoteLongCall();
  CpuShare::Yield();
  for (TaskGroup* group = innermost_group; group != nullptr; group = group->outer_) {
    group->StartWaiting();
  }
}

}  // namespace shunt
