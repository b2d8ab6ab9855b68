#pragma once

#include <poll.h>

#include <atomic>
#include <span>

#include "base/io/unique_fd.h"
#include "base/tasks/clock.h"

namespace shunt {

// Puts one thread to sleep until another wakes it. Running code uses base/tasks/wait.h instead.
class Parker {
 public:
  static Parker& OfThisThread();

  // Returns on a wake-up (also one that came just before), at `until`, or when one of `fds` is
  // ready. It may also return for no reason.
  void Park(Deadline until, std::span<pollfd> fds);
  void Wake();

 private:
  enum State : int { kRunning, kWoken, kSleeping, kPolling };

  void Poll(Deadline until, std::span<pollfd> fds);

  std::atomic<int> state_{kRunning};
  UniqueFd doorbell_;  // Made on the first wait for descriptors.
};

}  // namespace shunt
