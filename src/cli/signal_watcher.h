#pragma once

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

namespace shunt::cli {

// Receives SIGINT, SIGTERM and SIGHUP on a thread of its own, where any code may run. Make it
// before other threads start, as they inherit the blocked signals. Ignored signals stay ignored.
class SignalWatcher {
 public:
  // `absorb` returns whether it has dealt with a signal. If not, `clean_up` gets a few seconds, and
  // the program then dies of the signal.
  SignalWatcher(std::function<bool(int)> absorb, std::function<void()> clean_up);
  ~SignalWatcher();

 private:
  void Watch() const;

  std::function<bool(int)> absorb_;
  std::function<void()> clean_up_;
  sigset_t signals_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace shunt::cli
