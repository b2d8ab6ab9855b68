#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace shunt::server {

// A thread that calls `step` again and again, with a pause before each call, until this is
// destroyed. `step` must not throw.
class Periodic {
 public:
  Periodic(std::chrono::milliseconds pause, std::function<void(const std::stop_token&)> step)
      : thread_([pause, step = std::move(step)](const std::stop_token& stop) {
          std::mutex mutex;
          std::condition_variable_any stopped;
          std::unique_lock lock(mutex);
          while (!stopped.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }))
            step(stop);
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace shunt::server
