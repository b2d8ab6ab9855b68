#include "base/tasks/wait.h"

#include "base/scope_exit.h"
#include "base/tasks/parker.h"
#include "base/tasks/task.h"

namespace shunt {
namespace {

// The one place where a task's thread goes to sleep.
void Block(Deadline until, std::span<pollfd> fds = {}) {
  StartWaitingTasks();
  Parker& parker = Parker::OfThisThread();
  Task* task = Task::Current();
  if (task == nullptr) return parker.Park(until, fds);

  task->budget().AddSleeper(parker);
  const ScopeExit unregister([&] { task->budget().RemoveSleeper(parker); });
  task->Check();
  parker.Park(std::min(until, task->NextDeadline()), fds);
  task->Check();
}

}  // namespace

void SleepUntil(Deadline until) {
  while (Clock::now() < until) Block(until);
}

bool WaitForFds(std::span<pollfd> fds, Deadline until) {
  for (pollfd& fd : fds) fd.revents = 0;
  do {
    Block(until, fds);
    if (std::ranges::any_of(fds, [](const pollfd& fd) { return fd.revents != 0; })) return true;
  } while (Clock::now() < until);
  return poll(fds.data(), fds.size(), 0) > 0;
}

bool WaitForFd(int fd, short events, Deadline until) {
  pollfd one{fd, events, 0};
  return WaitForFds({&one, 1}, until);
}

void Condition::NotifyAll() {
  for (Parker* waiter : waiters_) waiter->Wake();
}

void Condition::WaitOnce(std::unique_lock<std::mutex>& lock, Deadline until) {
  Parker* parker = &Parker::OfThisThread();
  waiters_.push_back(parker);
  lock.unlock();
  const ScopeExit relock([&] {
    lock.lock();
    std::erase(waiters_, parker);
  });
  Block(until);
}

void TaskMutex::lock() {
  if (State free = State::kFree; state_.compare_exchange_strong(free, State::kHeld)) return;
  std::unique_lock guard(mutex_);
  released_.Wait(guard, [this] { return state_.exchange(State::kWanted) == State::kFree; });
}

void TaskMutex::unlock() {
  if (State held = State::kHeld; state_.compare_exchange_strong(held, State::kFree)) return;
  const std::lock_guard guard(mutex_);
  state_ = State::kFree;
  released_.NotifyAll();
}

}  // namespace shunt
