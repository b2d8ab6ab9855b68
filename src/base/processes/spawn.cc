// posix_spawn() can close the other descriptors only from glibc 2.34 on.

#include "base/processes/spawn.h"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/processes/proc_file.h"

namespace shunt {
namespace {

struct SpawnPlan {
  std::vector<char*> argv;
  std::vector<char*> env;
  std::span<const int> fds;
  int fds_to_close_singly;
  volatile int error = 0;
};

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Before Linux 5.9, all that the process has room for.
int CountFdsToCloseSingly() {
  static const bool kClosesRanges = syscall(SYS_close_range, ~0U, ~0U, 0) == 0;
  if (kClosesRanges) return 0;
  return static_cast<int>(ProcFile::StatusOf(getpid()).Number("FDSize").value_or(getdtablesize()));
}

// It runs in the parent's memory, so it may only make system calls.
[[noreturn]] void BecomeProgram(SpawnPlan& plan) {
  int next = 0;
  while (next < std::ssize(plan.fds) && dup2(plan.fds[next], next) >= 0) ++next;
  if (next == std::ssize(plan.fds)) {
    syscall(SYS_close_range, next, ~0U, 0);
    while (next < plan.fds_to_close_singly) close(next++);
    setsid();
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execve(plan.argv.front(), plan.argv.data(), plan.env.data());
  }
  plan.error = errno;
  _exit(127);
}

[[gnu::noinline]] pid_t StartChild(SpawnPlan& plan) {
  const pid_t pid = vfork();
  if (pid == 0) BecomeProgram(plan);
  if (pid < 0) plan.error = errno;
  return pid;
}

}  // namespace

Expected<pid_t> Spawn(const std::vector<std::string>& argv, const std::vector<std::string>& env,
                      std::span<const int> fds) {
  SpawnPlan plan{Pointers(argv), Pointers(env), fds, CountFdsToCloseSingly()};
  // None of our handlers may run in the child.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t pid = StartChild(plan);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (plan.error == 0) return pid;
  if (pid > 0) TEMP_FAILURE_RETRY(waitpid(pid, nullptr, 0));
  return Fail(int{plan.error});
}

}  // namespace shunt
