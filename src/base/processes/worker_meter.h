#pragma once

#include <memory>

#include "base/processes/allowance.h"

namespace shunt {

// While it exists, charges the current task's session for a worker's memory before the worker gets
// it, and keeps the worker to its workspace's cores. A thread of the process's own does that, since
// the task may be waiting for something else while its worker grows. Passing the limit ends the
// line.
class WorkerMeter {
 public:
  // Before a worker is started. It ends the line if the session has no room for one.
  WorkerMeter();
  WorkerMeter(WorkerMeter&&) = default;
  ~WorkerMeter() { Stop(); }

  // `allowance` must last until Stop().
  void Watch(Allowance& allowance);
  // Whether the worker is as a new one would be, and so may serve another session.
  bool Stop();

 private:
  struct Subject;
  class Watcher;

  std::shared_ptr<Subject> subject_;
};

}  // namespace shunt
