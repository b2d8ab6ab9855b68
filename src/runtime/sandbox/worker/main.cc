#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <cstdio>
#include <string>

#include "runtime/sandbox/nursery.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

[[noreturn]] void RunNursery(UniqueFd traced, std::span<char* const> executable) {
  char byte = 0;
  if (read(traced.get(), &byte, 1) != 1) _exit(EXIT_FAILURE);
  const UniqueFd listener = Confine(executable);
  Require(Envelope::Send(kControlFd, {Message::Kind::kConfined}, listener.get()), "reach shunt");
  syscall(SYS_close_range, 0, ~0U, 0);
  RaiseChildren(fork);
  Order().Execute();
}

void Supervise(std::span<char* const> executable) {
  Require(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0, "adopt orphans");
  std::array<int, 2> ends{};
  Require(pipe2(ends.data(), O_CLOEXEC) == 0, "make a pipe");
  UniqueFd traced(ends[0]);
  UniqueFd announce(ends[1]);
  const pid_t nursery = fork();
  Require(nursery >= 0, "start a process");
  if (nursery == 0) {
    announce = {};
    RunNursery(std::move(traced), executable);
  }
  constexpr long kOptions = PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                            PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP |
                            PTRACE_O_TRACESYSGOOD;
  Require(ptrace(PTRACE_SEIZE, nursery, 0, kOptions) == 0, "trace its own child",
          "It needs the sysctl kernel.yama.ptrace_scope at 0 or 1, and no debugger on shunt");
  Require(write(announce.get(), "", 1) == 1, "reach its child");
  Trace(nursery);
}

}  // namespace

void Require(bool succeeded, std::string_view action, std::string_view advice) {
  if (succeeded) return;
  std::string message = std::strerror(errno);
  message.insert(0, "cannot " + std::string(action) + ": ");
  if (!advice.empty()) message.append(". ").append(advice);
  std::fputs(message.c_str(), stderr);
  _exit(EXIT_FAILURE);
}

}  // namespace shunt::runtime::sandbox

int main(int argc, char** argv) { shunt::runtime::sandbox::Supervise({argv + 1, argv + argc}); }
