#include "cli/signal_watcher.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <mutex>

namespace shunt::cli {
namespace {

constexpr std::chrono::seconds kCleanUpTime{3};
// Ends the thread's wait. By default it does nothing, so blocking it changes nothing.
constexpr int kWakeSignal = SIGURG;

bool IsIgnored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

struct SignalWatcher::Shared {
  const std::function<bool(int)> absorb;
  const std::function<void()> clean_up;
  sigset_t signals{};
  std::mutex mutex;  // Held while a signal is dealt with.
  bool is_over = false;
};

SignalWatcher::SignalWatcher(std::function<bool(int)> absorb, std::function<void()> clean_up)
    : shared_(std::make_shared<Shared>(std::move(absorb), std::move(clean_up))) {
  sigaddset(&shared_->signals, kWakeSignal);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!IsIgnored(signal)) sigaddset(&shared_->signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &shared_->signals, nullptr);
  thread_ = std::thread([shared = shared_] { Watch(*shared); });
}

SignalWatcher::~SignalWatcher() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_over = true;
  pthread_kill(thread_.native_handle(), kWakeSignal);
  thread_.detach();
  pthread_sigmask(SIG_UNBLOCK, &shared_->signals, nullptr);
}

void SignalWatcher::Watch(Shared& shared) {
  int signal = 0;
  std::unique_lock<std::mutex> lock;
  do {
    lock = {};
    sigwait(&shared.signals, &signal);
    lock = std::unique_lock(shared.mutex);
    if (!shared.is_over) continue;
    if (signal != kWakeSignal) kill(getpid(), signal);
    return;
  } while (signal == kWakeSignal || shared.absorb(signal));

  // From here on a second signal kills at once, and so does a clean-up that is stuck.
  pthread_sigmask(SIG_UNBLOCK, &shared.signals, nullptr);
  std::thread([signal] {
    std::this_thread::sleep_for(kCleanUpTime);
    std::raise(signal);
  }).detach();
  shared.clean_up();
  std::raise(signal);
}

}  // namespace shunt::cli
