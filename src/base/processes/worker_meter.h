#pragma once

#include <sys/types.h>

#include <memory>

namespace shunt {

// While it exists, charges a worker's memory to the current task's session, and keeps the worker to
// its workspace's cores. A thread of the process's own does that, since the task may be waiting for
// something else while its worker grows. Passing the limit ends the line.
class WorkerMeter {
 public:
  // Before a worker is started. It ends the line if the session has no room for one.
  WorkerMeter();
  WorkerMeter(WorkerMeter&&) = default;
  ~WorkerMeter() { Stop(); }

  void Watch(pid_t worker);
  // Whether the worker is as a new one would be, and so may serve another session.
  bool Stop();

 private:
  struct Subject;
  class Watcher;

  std::shared_ptr<Subject> subject_;
};

}  // namespace shunt
