#pragma once

#include <functional>
#include <memory>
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
  struct Shared;

  static void Watch(Shared& shared);

  // The thread may outlast this object, so that the program's end need not wait for it to wake.
  const std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace shunt::cli
