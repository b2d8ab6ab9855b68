#pragma once

#include <sys/types.h>

#include <cstdint>

#include "runtime/sandbox/worker/registers.h"

namespace shunt::runtime::sandbox {

// One thread's execve. The path that it names means nothing to the kernel, so the call is made in
// two steps: kPrepareExecCall, in which the broker admits the program and opens it, and then
// execveat on that descriptor. The thread takes no signal in between.
class Execution {
 public:
  // At the seccomp stop of the program's own call.
  explicit Execution(pid_t thread);

  // Whether the thread must stop again when its current call returns.
  bool awaits_result() const { return step_ != Step::kRewound; }
  void OnSecondCall() { step_ = Step::kExecuting; }
  // Whether it goes on. If not, the program's call has failed.
  bool OnResult();
  // The thread now has the id of its process.
  void OnSuccess(pid_t process) const;

 private:
  enum class Step : std::uint8_t { kPreparing, kRewound, kExecuting };

  pid_t thread_;
  Registers original_;
  Registers::Arguments arguments_;  // As for execveat.
  std::uint64_t blocked_signals_ = 0;
  Step step_ = Step::kPreparing;
};

}  // namespace shunt::runtime::sandbox
