#include "cli/signal_watcher.h"

#include <pthread.h>

#include <chrono>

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

SignalWatcher::SignalWatcher(std::function<bool(int)> absorb, std::function<void()> clean_up)
    : absorb_(std::move(absorb)), clean_up_(std::move(clean_up)) {
  sigemptyset(&signals_);
  sigaddset(&signals_, kWakeSignal);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!IsIgnored(signal)) sigaddset(&signals_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::thread([this] { Watch(); });
}

SignalWatcher::~SignalWatcher() {
  stopping_ = true;
  pthread_kill(thread_.native_handle(), kWakeSignal);
  thread_.join();
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
}

void SignalWatcher::Watch() const {
  int signal = 0;
  do {
    sigwait(&signals_, &signal);
    if (signal == kWakeSignal && stopping_) return;
  } while (signal == kWakeSignal || absorb_(signal));

  // From here on a second signal kills at once, and so does a clean-up that is stuck.
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  std::thread([signal] {
    std::this_thread::sleep_for(kCleanUpTime);
    std::raise(signal);
  }).detach();
  clean_up_();
  std::raise(signal);
}

}  // namespace shunt::cli
