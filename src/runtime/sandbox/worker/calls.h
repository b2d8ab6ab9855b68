#pragma once

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <initializer_list>

#include "runtime/sandbox/protocol.h"

// Every system call, with its treatment. One that is not here fails with ENOSYS. A call that the
// processor lacks has a negative number, and is skipped.

namespace shunt::runtime::sandbox {

using Action = std::uint32_t;

inline constexpr Action kAllow = SECCOMP_RET_ALLOW;
inline constexpr Action kBroker = SECCOMP_RET_USER_NOTIF;
constexpr Action FailWith(int error) { return SECCOMP_RET_ERRNO | error; }

struct CallGroup {
  Action action;
  std::initializer_list<int> calls;
};

// The call is allowed if the low half of an argument, under `mask`, is one of `values`.
struct ArgumentRule {
  int call;
  int argument;
  std::initializer_list<std::uint32_t> values;
  Action otherwise;
  std::uint32_t mask = UINT32_MAX;
};

// clang-format off
#define CALL(name) SCMP_SYS(name)

// The broker answers these, from the session's files and the command's own processes and sockets.
inline constexpr CallGroup kBrokered{kBroker, {
    // Status of files.
    CALL(newfstatat), CALL(stat), CALL(lstat), CALL(access), CALL(faccessat),
    CALL(faccessat2), CALL(readlink), CALL(readlinkat), CALL(statfs), CALL(fstatfs),
    // Opening and listing.
    CALL(openat), CALL(open), CALL(creat), CALL(getdents64), CALL(memfd_create), CALL(flock),
    // Changes.
    CALL(mkdir), CALL(mkdirat), CALL(rmdir), CALL(unlink), CALL(unlinkat), CALL(rename),
    CALL(renameat), CALL(renameat2), CALL(link), CALL(linkat), CALL(symlink), CALL(symlinkat),
    CALL(mknod), CALL(mknodat), CALL(truncate), CALL(chmod), CALL(fchmod), CALL(fchmodat),
    CALL(chown), CALL(lchown), CALL(fchown), CALL(fchownat), CALL(utimensat), CALL(utimes),
    CALL(utime), CALL(futimesat),
    // The process's place and identity.
    CALL(getcwd), CALL(chdir), CALL(fchdir), CALL(umask), CALL(uname), CALL(getuid), CALL(geteuid),
    CALL(getgid), CALL(getegid), CALL(getresuid), CALL(getresgid), CALL(getgroups), CALL(setuid),
    CALL(setgid), CALL(setreuid), CALL(setregid), CALL(setresuid), CALL(setresgid),
    // Other processes.
    CALL(kill), CALL(tkill), CALL(tgkill), CALL(rt_sigqueueinfo), CALL(rt_tgsigqueueinfo),
    CALL(pidfd_open), CALL(getpriority), CALL(setpriority),
    // Sockets.
    CALL(socket), CALL(socketpair), CALL(bind), CALL(listen), CALL(connect), CALL(accept),
    CALL(accept4), CALL(getsockname), CALL(getpeername), CALL(setsockopt), CALL(getsockopt),
    // Those of protocol.h.
    kPrepareExecCall, kServiceCall}};

inline constexpr std::initializer_list<ArgumentRule> kArgumentRules{
    {CALL(fstat), 2, {kAskKernel}, kBroker},
    // Locks, and the owner that gets SIGIO, are the broker's.
    {CALL(fcntl), 1, {F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC, F_GETPIPE_SZ,
                      F_SETPIPE_SZ, F_GET_SEALS, F_GETOWN}, kBroker},
    // The only terminals within reach are those that the command made.
    {CALL(ioctl), 1, {TCGETS, TCSETS, TCSETSW, TCSETSF, TCFLSH, TCXONC, TCSBRK, TIOCGWINSZ,
                      TIOCSWINSZ, TIOCGPGRP, TIOCSPGRP, TIOCGSID, TIOCSCTTY, TIOCNOTTY, TIOCGPTN,
                      TIOCSPTLCK, TIOCOUTQ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,
                      // TCGETS2 and its kin, whose names need the kernel's own termios.
                      0x802C542A, 0x402C542B, 0x402C542C, 0x402C542D}, FailWith(ENOTTY)},
    {CALL(prctl), 0, {PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_GET_DUMPABLE,
                      PR_GET_SECCOMP, PR_CAPBSET_READ, PR_SET_TIMERSLACK, PR_GET_TIMERSLACK,
                      PR_SET_CHILD_SUBREAPER, PR_GET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS,
                      PR_GET_NO_NEW_PRIVS, PR_SET_THP_DISABLE, PR_GET_THP_DISABLE},
     FailWith(EINVAL)},
    // No namespaces, and no child that the worker would not see.
    {CALL(clone), 0, {0}, FailWith(EPERM),
     CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |
     CLONE_NEWNET | CLONE_UNTRACED | CLONE_PARENT},
    // The broker holds back a program that grows too fast. Under 1 MiB is not worth stopping for.
    {CALL(brk), 0, {0}, kBroker},
    {CALL(mmap), 1, {0}, kBroker, ~0xFFFFFU},
    {CALL(mremap), 2, {0}, kBroker, ~0xFFFFFU},
    // On itself, a process may do these at once.
    {CALL(prlimit64), 0, {0}, kBroker},
    {CALL(getpgid), 0, {0}, kBroker},
    {CALL(getsid), 0, {0}, kBroker},
    {CALL(sched_getaffinity), 0, {0}, kBroker},
    {CALL(sched_setaffinity), 0, {0}, kBroker},
    {CALL(sched_getparam), 0, {0}, kBroker},
    {CALL(sched_setparam), 0, {0}, kBroker},
    {CALL(sched_getscheduler), 0, {0}, kBroker},
    {CALL(sched_setscheduler), 0, {0}, kBroker},
    {CALL(sched_getattr), 0, {0}, kBroker},
    {CALL(sched_setattr), 0, {0}, kBroker},
    {CALL(sched_rr_get_interval), 0, {0}, kBroker},
};

inline constexpr std::initializer_list<CallGroup> kOtherCalls{
    // The worker leads these through the broker.
    {SECCOMP_RET_TRACE, {CALL(execve), CALL(execveat)}},

    // These act only on the process itself, its children, and the descriptors that it has.
    {kAllow, {
        CALL(read), CALL(write), CALL(close), CALL(close_range), CALL(lseek), CALL(pread64),
        CALL(pwrite64), CALL(readv), CALL(writev), CALL(preadv), CALL(pwritev), CALL(preadv2),
        CALL(pwritev2), CALL(sendfile), CALL(splice), CALL(tee), CALL(vmsplice),
        CALL(copy_file_range), CALL(ftruncate), CALL(fsync), CALL(fdatasync),
        CALL(dup), CALL(dup2), CALL(dup3), CALL(pipe), CALL(pipe2),
        CALL(poll), CALL(ppoll), CALL(select), CALL(pselect6), CALL(epoll_create),
        CALL(epoll_create1), CALL(epoll_ctl), CALL(epoll_wait), CALL(epoll_pwait),
        CALL(epoll_pwait2), CALL(eventfd), CALL(eventfd2), CALL(signalfd), CALL(signalfd4),
        CALL(timerfd_create), CALL(timerfd_settime), CALL(timerfd_gettime),
        CALL(sendto), CALL(recvfrom), CALL(sendmsg), CALL(recvmsg), CALL(sendmmsg), CALL(recvmmsg),
        CALL(shutdown),
        CALL(munmap), CALL(mprotect), CALL(msync),
        CALL(madvise), CALL(mincore), CALL(mlock), CALL(mlock2), CALL(munlock), CALL(mlockall),
        CALL(munlockall), CALL(membarrier), CALL(mbind), CALL(set_mempolicy), CALL(get_mempolicy),
        CALL(pkey_alloc), CALL(pkey_free), CALL(pkey_mprotect),
        CALL(futex), CALL(futex_waitv), CALL(set_robust_list), CALL(set_tid_address), CALL(rseq),
        CALL(arch_prctl), CALL(sched_yield), CALL(sched_get_priority_max),
        CALL(sched_get_priority_min), CALL(getcpu),
        CALL(fork), CALL(vfork), CALL(exit), CALL(exit_group), CALL(wait4), CALL(waitid),
        CALL(getpid), CALL(getppid), CALL(gettid), CALL(getpgrp), CALL(setpgid), CALL(setsid),
        CALL(pidfd_send_signal), CALL(getrlimit), CALL(setrlimit), CALL(getrusage), CALL(times),
        CALL(rt_sigaction), CALL(rt_sigprocmask), CALL(rt_sigreturn), CALL(rt_sigpending),
        CALL(rt_sigtimedwait), CALL(rt_sigsuspend), CALL(sigaltstack), CALL(restart_syscall),
        CALL(pause), CALL(alarm), CALL(getitimer), CALL(setitimer), CALL(timer_create),
        CALL(timer_settime), CALL(timer_gettime), CALL(timer_getoverrun), CALL(timer_delete),
        CALL(nanosleep), CALL(clock_nanosleep), CALL(clock_gettime), CALL(clock_getres),
        CALL(gettimeofday), CALL(time), CALL(getrandom), CALL(sysinfo)}},

    // These succeed and do nothing, since they would burden the whole host's disks or cache.
    {FailWith(0), {
        CALL(sync), CALL(syncfs), CALL(sync_file_range), CALL(fadvise64), CALL(readahead)}},

    // As on a filesystem without extended attributes.
    {FailWith(EOPNOTSUPP), {
        CALL(getxattr), CALL(lgetxattr), CALL(fgetxattr), CALL(setxattr), CALL(lsetxattr),
        CALL(fsetxattr), CALL(listxattr), CALL(llistxattr), CALL(flistxattr), CALL(removexattr),
        CALL(lremovexattr), CALL(fremovexattr)}},

    // It would take any amount of room before a limit sees that. libc then writes the blocks.
    {FailWith(EOPNOTSUPP), {CALL(fallocate)}},

    // As for a user with no privilege: these reach other processes, or the whole host.
    {FailWith(EPERM), {
        CALL(ptrace), CALL(process_vm_readv), CALL(process_vm_writev), CALL(process_madvise),
        CALL(process_mrelease), CALL(pidfd_getfd), CALL(kcmp), CALL(get_robust_list),
        CALL(migrate_pages), CALL(move_pages), CALL(ioprio_get), CALL(ioprio_set),
        CALL(unshare), CALL(setns), CALL(chroot), CALL(pivot_root), CALL(mount), CALL(umount2),
        CALL(open_tree), CALL(move_mount), CALL(fsopen), CALL(fsconfig), CALL(fsmount),
        CALL(fspick), CALL(mount_setattr), CALL(open_by_handle_at), CALL(quotactl),
        CALL(quotactl_fd), CALL(swapon), CALL(swapoff), CALL(acct), CALL(reboot),
        CALL(kexec_load), CALL(kexec_file_load), CALL(init_module), CALL(finit_module),
        CALL(delete_module), CALL(iopl), CALL(ioperm), CALL(vhangup), CALL(syslog),
        CALL(sethostname), CALL(setdomainname), CALL(settimeofday), CALL(clock_settime),
        CALL(adjtimex), CALL(clock_adjtime), CALL(setgroups), CALL(setfsuid), CALL(setfsgid),
        CALL(capset), CALL(personality), CALL(fanotify_init), CALL(fanotify_mark)}},

    // As on a kernel that lacks them.
    {FailWith(ENOSYS), {
        // Libraries then use an older call, whose arguments the filter or the broker can judge.
        CALL(clone3), CALL(openat2), CALL(statx), CALL(getdents), CALL(name_to_handle_at),
        CALL(inotify_init), CALL(inotify_init1), CALL(inotify_add_watch), CALL(inotify_rm_watch),
        // They would get around the filter, or lay much of the kernel open.
        CALL(io_uring_setup), CALL(io_uring_enter), CALL(io_uring_register), CALL(io_setup),
        CALL(io_destroy), CALL(io_submit), CALL(io_cancel), CALL(io_getevents),
        CALL(io_pgetevents), CALL(seccomp), CALL(landlock_create_ruleset), CALL(landlock_add_rule),
        CALL(landlock_restrict_self), CALL(bpf), CALL(perf_event_open), CALL(userfaultfd),
        CALL(modify_ldt), CALL(set_thread_area), CALL(get_thread_area), CALL(capget),
        CALL(set_mempolicy_home_node), CALL(memfd_secret),
        // Their objects belong to the whole host.
        CALL(add_key), CALL(request_key), CALL(keyctl), CALL(shmget), CALL(shmat), CALL(shmdt),
        CALL(shmctl), CALL(semget), CALL(semop), CALL(semtimedop), CALL(semctl), CALL(msgget),
        CALL(msgsnd), CALL(msgrcv), CALL(msgctl), CALL(mq_open), CALL(mq_unlink),
        CALL(mq_timedsend), CALL(mq_timedreceive), CALL(mq_notify),
        // Obsolete.
        CALL(uselib), CALL(ustat), CALL(sysfs), CALL(_sysctl), CALL(create_module),
        CALL(get_kernel_syms), CALL(query_module), CALL(nfsservctl), CALL(getpmsg), CALL(putpmsg),
        CALL(afs_syscall), CALL(tuxcall), CALL(security), CALL(lookup_dcookie), CALL(vserver),
        CALL(epoll_ctl_old), CALL(epoll_wait_old)}},
};

#undef CALL
// clang-format on

}  // namespace shunt::runtime::sandbox
