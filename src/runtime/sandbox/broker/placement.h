#pragma once

#include <sched.h>
#include <sys/types.h>

namespace shunt::runtime::sandbox {

// For a scope, narrows a thread's cores to the caller's own, or to all but that one. It does
// nothing if the thread may use none of those.
class Placement {
 public:
  enum class Where : bool { kHere, kElsewhere };

  // Zero stands for the caller.
  Placement(pid_t thread, Where where) : thread_(thread) {
    if (sched_getaffinity(thread, sizeof before_, &before_) != 0) return;
    cpu_set_t cores{};
    CPU_SET(sched_getcpu(), &cores);
    CPU_AND(&cores, &cores, &before_);
    if (where == Where::kElsewhere) CPU_XOR(&cores, &cores, &before_);
    is_set_ = CPU_COUNT(&cores) > 0 && sched_setaffinity(thread, sizeof cores, &cores) == 0;
  }
  ~Placement() {
    if (is_set_) sched_setaffinity(thread_, sizeof before_, &before_);
  }
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

 private:
  const pid_t thread_;
  cpu_set_t before_{};
  bool is_set_ = false;
};

// To install a descriptor, the kernel wakes each side on an idle core, and a program would leave
// its caches behind with each file that it opens. This keeps a stopped thread with the caller. It
// must not go on before it has its own cores back.
class SameCore {
 public:
  explicit SameCore(pid_t thread) : theirs_(thread, Placement::Where::kHere) {}

 private:
  const Placement own_{0, Placement::Where::kHere};
  const Placement theirs_;
};

}  // namespace shunt::runtime::sandbox
