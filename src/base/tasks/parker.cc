#include "base/tasks/parker.h"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <vector>

namespace shunt {
namespace {

timespec TimeLeft(Deadline until) {
  const auto left = std::clamp<Clock::duration>(until - Clock::now(), {}, std::chrono::hours(24));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(left);
  return {seconds.count(), std::chrono::nanoseconds(left - seconds).count()};
}

}  // namespace

Parker& Parker::OfThisThread() {
  static thread_local Parker parker;
  return parker;
}

void Parker::Park(Deadline until, std::span<pollfd> fds) {
  if (!fds.empty() && !doorbell_) doorbell_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  int expected = kRunning;
  if (state_.compare_exchange_strong(expected, fds.empty() ? kSleeping : kPolling)) {
    if (fds.empty()) {
      const timespec left = TimeLeft(until);
      syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kSleeping, &left);
    } else {
      Poll(until, fds);
    }
  }
  state_.exchange(kRunning);
}

void Parker::Poll(Deadline until, std::span<pollfd> fds) {
  // With no descriptor left for the doorbell, short naps keep cancellation working.
  if (!doorbell_) until = std::min(until, After(std::chrono::milliseconds(10)));
  std::vector<pollfd> all(fds.begin(), fds.end());
  all.push_back({doorbell_.get(), POLLIN, 0});
  const timespec left = TimeLeft(until);
  if (ppoll(all.data(), all.size(), &left, nullptr) <= 0) return;
  std::copy_n(all.begin(), fds.size(), fds.begin());
  eventfd_t rings = 0;
  if (all.back().revents != 0) eventfd_read(doorbell_.get(), &rings);
}

void Parker::Wake() {
  const int before = state_.exchange(kWoken);
  if (before == kSleeping) syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  if (before == kPolling && doorbell_) eventfd_write(doorbell_.get(), 1);
}

}  // namespace shunt
