#include "runtime/sandbox/worker/execution.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {
namespace {

void Block(pid_t thread, std::uint64_t signals) {
  ptrace(PTRACE_SETSIGMASK, thread, sizeof signals, &signals);
}

// Another thread can change the empty path into any path of the host. Landlock then refuses it, and
// the error must not tell whether it exists.
long Disguised(long result) {
  const bool is_about_program = result == -E2BIG || result == -ENOMEM || result == -ENOEXEC;
  return is_about_program ? result : -EACCES;
}

}  // namespace

Execution::Execution(pid_t thread) : thread_(thread), original_(thread) {
  Registers next = original_;
  if (next.call() == SYS_execve) {
    arguments_ = {static_cast<Registers::Word>(AT_FDCWD), next.argument(0), next.argument(1),
                  next.argument(2), 0};
  } else {
    for (std::size_t i = 0; i < arguments_.size(); ++i) arguments_[i] = next.argument(i);
  }
  ptrace(PTRACE_GETSIGMASK, thread, sizeof blocked_signals_, &blocked_signals_);
  Block(thread, UINT64_MAX);
  next.ReplaceCall(kPrepareExecCall);
  next.SetArguments(arguments_);
  next.Store();
}

bool Execution::OnResult() {
  const auto result = static_cast<long>(Registers(thread_).result());
  if (step_ == Step::kExecuting || result < 0) {
    const bool is_interrupted =
        result == Registers::kRestartIfAsked || result == Registers::kRestartAlways;
    if (is_interrupted) {
      original_.CallAgain(original_.call());
    } else {
      original_.result() = step_ == Step::kExecuting ? Disguised(result) : result;
    }
    original_.Store();
    Block(thread_, blocked_signals_);
    return false;
  }
  // The end of the program's own path serves as the empty one, so its memory stays as it is.
  const auto answer = static_cast<Registers::Word>(result);
  Registers next = original_;
  next.CallAgain(SYS_execveat);
  next.SetArguments({answer & UINT32_MAX, arguments_[1] + (answer >> 32), arguments_[2],
                     arguments_[3], AT_EMPTY_PATH});
  next.Store();
  step_ = Step::kRewound;
  return true;
}

void Execution::OnSuccess(pid_t process) const { Block(process, blocked_signals_); }

}  // namespace shunt::runtime::sandbox
