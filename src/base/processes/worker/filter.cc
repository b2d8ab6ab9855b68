#include "base/processes/worker/filter.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace shunt {
namespace {

// close() is left out so that the lifeline stays open.
constexpr std::array kHarmless{
    SCMP_SYS(read),
    SCMP_SYS(readv),
    SCMP_SYS(write),
    SCMP_SYS(writev),
    SCMP_SYS(poll),
    SCMP_SYS(ppoll),
    SCMP_SYS(brk),
    SCMP_SYS(munmap),
    SCMP_SYS(mremap),
    SCMP_SYS(madvise),
    SCMP_SYS(futex),
    SCMP_SYS(rseq),
    SCMP_SYS(sched_yield),
    SCMP_SYS(set_robust_list),
    SCMP_SYS(sched_getaffinity),
    SCMP_SYS(rt_sigaction),
    SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),
    SCMP_SYS(sigaltstack),
    SCMP_SYS(restart_syscall),
    SCMP_SYS(clock_gettime),
    SCMP_SYS(clock_getres),
    SCMP_SYS(gettimeofday),
    SCMP_SYS(clock_nanosleep),
    SCMP_SYS(nanosleep),
    SCMP_SYS(getrandom),
    SCMP_SYS(getpid),
    SCMP_SYS(gettid),
    SCMP_SYS(exit),
    SCMP_SYS(exit_group),
};

// Its engine compiles as it runs, and its threads have event loops.
constexpr std::array kForNodeJs{
    SCMP_SYS(mmap),        SCMP_SYS(mprotect),  SCMP_SYS(pkey_mprotect), SCMP_SYS(epoll_wait),
    SCMP_SYS(epoll_pwait), SCMP_SYS(epoll_ctl), SCMP_SYS(getrusage),
};

void Require(int result) {
  if (result >= 0) return;
  std::fprintf(stderr, "cannot install the seccomp filter: %s\n", std::strerror(-result));
  _exit(EXIT_FAILURE);
}

void AllowIf(scmp_filter_ctx filter, int call, const scmp_arg_cmp& condition) {
  Require(seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &condition));
}

void InstallFilter(WorkerNeeds needs) {
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  if (filter == nullptr) Require(-ENOMEM);
  for (const int call : kHarmless) Require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0));

  if (needs == WorkerNeeds::kNodeJs) {
    for (const int call : kForNodeJs) Require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0));
    Require(seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1));
  } else {
    // No new code.
    AllowIf(filter, SCMP_SYS(mmap), {2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0});
    AllowIf(filter, SCMP_SYS(mprotect), {2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0});
  }
  // Threads but no processes. A filter cannot see clone3's flags; ENOSYS makes libc use clone.
  AllowIf(filter, SCMP_SYS(clone), {0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD});
  Require(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0));
  // It may abort itself, and read its limits and descriptor flags.
  AllowIf(filter, SCMP_SYS(tgkill), {0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid()), 0});
  AllowIf(filter, SCMP_SYS(prlimit64), {2, SCMP_CMP_EQ, 0, 0});
  AllowIf(filter, SCMP_SYS(fcntl), {1, SCMP_CMP_EQ, F_GETFD, 0});

  Require(seccomp_load(filter));
  seccomp_release(filter);
}

}  // namespace

void ConfineWorker(WorkerNeeds needs) {
  const rlimit none{0, 0};
  if (chdir("/") != 0 || setrlimit(RLIMIT_CORE, &none) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    Require(-errno);
  }
  InstallFilter(needs);

  // The loader skips a preload that it cannot load, so the parent waits for this empty frame.
  constexpr std::array<char, 4> kReady{};
  if (write(STDOUT_FILENO, kReady.data(), kReady.size()) < 0) _exit(EXIT_FAILURE);
}

}  // namespace shunt
