#pragma once

#include <poll.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "base/tasks/clock.h"

// Every way to block. Each first starts the stages that wait for this thread, and throws a Stop as
// soon as the budget ends or the task is killed.

namespace shunt {

class Parker;

void SleepUntil(Deadline until);

// Waits until one of the host's descriptors is ready, and fills in `revents`. False at `until`.
bool WaitForFds(std::span<pollfd> fds, Deadline until = kNever);
bool WaitForFd(int fd, short events, Deadline until = kNever);

// A condition variable. `ready` is also asked again whenever the task gets a signal.
class Condition {
 public:
  // False at `until`. The lock is held again on return and on a throw.
  template <typename Predicate>
  bool Wait(std::unique_lock<std::mutex>& lock, Predicate ready, Deadline until = kNever) {
    while (!ready()) {
      if (until != kNever && Clock::now() >= until) return false;
      WaitOnce(lock, until);
    }
    return true;
  }

  // The caller holds the mutex.
  void NotifyAll();

 private:
  void WaitOnce(std::unique_lock<std::mutex>& lock, Deadline until);

  std::vector<Parker*> waiters_;
};

// A mutex that may be held while blocking. Use it with std::lock_guard.
class TaskMutex {
 public:
  void lock();
  void unlock();

 private:
  enum class State : std::uint8_t { kFree, kHeld, kWanted };

  std::atomic<State> state_{State::kFree};
  std::mutex mutex_;  // Only for when it is wanted while it is held.
  Condition released_;
};

}  // namespace shunt
