// From the registers of a stopped call to its handler. worker/calls.h says which calls come here.
#include <fcntl.h>
#include <sys/resource.h>

#include "runtime/sandbox/broker/handlers.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {

Expected<Answer> Dispatch(SystemCall& call) {
  const auto w = [&](std::size_t index) { return call.Word(index); };
  const auto i = [&](std::size_t index) { return call.Int(index); };
  const auto path_if_given = [&](std::size_t index) {
    return w(index) == 0 ? std::nullopt : std::optional(w(index));
  };
  constexpr int kHere = AT_FDCWD;
  constexpr int kKeepLink = AT_SYMLINK_NOFOLLOW;
  using enum TimeFormat;

  switch (call.number()) {
    case SCMP_SYS(newfstatat): return Stat(call, i(0), w(1), w(2), i(3));
    case SCMP_SYS(stat): return Stat(call, kHere, w(0), w(1), 0);
    case SCMP_SYS(lstat): return Stat(call, kHere, w(0), w(1), kKeepLink);
    case SCMP_SYS(fstat): return StatOpenFile(call, i(0), w(1));
    case SCMP_SYS(access): return Access(call, kHere, w(0), i(1), 0);
    case SCMP_SYS(faccessat): return Access(call, i(0), w(1), i(2), 0);
    case SCMP_SYS(faccessat2): return Access(call, i(0), w(1), i(2), i(3));
    case SCMP_SYS(readlink): return ReadLink(call, kHere, w(0), w(1), i(2));
    case SCMP_SYS(readlinkat): return ReadLink(call, i(0), w(1), w(2), i(3));
    case SCMP_SYS(statfs): return StatFileSystem(call, w(0), w(1));
    case SCMP_SYS(fstatfs): return StatFileSystem(call, std::nullopt, w(1));
    case SCMP_SYS(getdents64): return ListEntries(call, i(0), w(1), i(2));
    case kServiceCall: return AnswerSurvey(call, w(1));  // No other service comes here.

    case SCMP_SYS(openat): return Open(call, i(0), w(1), i(2), i(3));
    case SCMP_SYS(open): return Open(call, kHere, w(0), i(1), i(2));
    case SCMP_SYS(creat): return Open(call, kHere, w(0), O_WRONLY | O_CREAT | O_TRUNC, i(1));
    case SCMP_SYS(memfd_create): return MakeMemoryFile(call, i(1));
    case SCMP_SYS(flock): return Lock(call, i(0));
    case SCMP_SYS(fcntl): return Control(call, i(0), i(1), i(2));

    case SCMP_SYS(mkdir): return MakeDirectory(call, kHere, w(0), i(1));
    case SCMP_SYS(mkdirat): return MakeDirectory(call, i(0), w(1), i(2));
    case SCMP_SYS(mknod): return MakeNode(call, kHere, w(0), i(1));
    case SCMP_SYS(mknodat): return MakeNode(call, i(0), w(1), i(2));
    case SCMP_SYS(rmdir): return Remove(call, kHere, w(0), AT_REMOVEDIR);
    case SCMP_SYS(unlink): return Remove(call, kHere, w(0), 0);
    case SCMP_SYS(unlinkat): return Remove(call, i(0), w(1), i(2));
    case SCMP_SYS(rename): return Rename(call, kHere, w(0), kHere, w(1), 0);
    case SCMP_SYS(renameat): return Rename(call, i(0), w(1), i(2), w(3), 0);
    case SCMP_SYS(renameat2): return Rename(call, i(0), w(1), i(2), w(3), i(4));
    case SCMP_SYS(link): return Link(call, kHere, w(0), kHere, w(1), 0);
    case SCMP_SYS(linkat): return Link(call, i(0), w(1), i(2), w(3), i(4));
    case SCMP_SYS(symlink): return Symlink(call, w(0), kHere, w(1));
    case SCMP_SYS(symlinkat): return Symlink(call, w(0), i(1), w(2));
    case SCMP_SYS(truncate): return Truncate(call, w(0), static_cast<std::int64_t>(w(1)));

    case SCMP_SYS(chmod): return SetMode(call, {kHere, w(0)}, i(1));
    case SCMP_SYS(fchmod): return SetMode(call, {i(0)}, i(1));
    case SCMP_SYS(fchmodat): return SetMode(call, {i(0), w(1)}, i(2));
    case SCMP_SYS(chown): return SetOwner(call, {kHere, w(0)}, i(1), i(2));
    case SCMP_SYS(lchown): return SetOwner(call, {kHere, w(0), kKeepLink}, i(1), i(2));
    case SCMP_SYS(fchown): return SetOwner(call, {i(0)}, i(1), i(2));
    case SCMP_SYS(fchownat): return SetOwner(call, {i(0), w(1), i(4)}, i(2), i(3));
    case SCMP_SYS(utimensat):
      return SetTimes(call, {i(0), path_if_given(1), i(3)}, w(2), kNanoseconds);
    case SCMP_SYS(futimesat): return SetTimes(call, {i(0), path_if_given(1)}, w(2), kMicroseconds);
    case SCMP_SYS(utimes): return SetTimes(call, {kHere, w(0)}, w(1), kMicroseconds);
    case SCMP_SYS(utime): return SetTimes(call, {kHere, w(0)}, w(1), kSeconds);

    case SCMP_SYS(getcwd): return GetDirectory(call, w(0), w(1));
    case SCMP_SYS(chdir): return ChangeDirectory(call, SHUNT_TRY(call.ReadPath(kHere, w(0))));
    case SCMP_SYS(fchdir): return ChangeDirectory(call, SHUNT_TRY(call.Locate(i(0), ".")));
    case SCMP_SYS(umask): return Answer(std::exchange(call.guest.umask, i(0) & ACCESSPERMS));
    case SCMP_SYS(uname): return NameSystem(call, w(0));
    case SCMP_SYS(getuid):
    case SCMP_SYS(geteuid):
    case SCMP_SYS(getgid):
    case SCMP_SYS(getegid): return Answer(kUserId);
    case SCMP_SYS(getresuid):
    case SCMP_SYS(getresgid): return GetIds(call, 3);
    case SCMP_SYS(getgroups): return GetGroups(call, i(0), w(1));
    case SCMP_SYS(setuid):
    case SCMP_SYS(setgid): return SetIds(call, 1);
    case SCMP_SYS(setreuid):
    case SCMP_SYS(setregid): return SetIds(call, 2);
    case SCMP_SYS(setresuid):
    case SCMP_SYS(setresgid): return SetIds(call, 3);

    case SCMP_SYS(kill): return Signal(call, i(0), i(1));
    case SCMP_SYS(getpriority):
    case SCMP_SYS(setpriority):
      if (i(0) != PRIO_PROCESS) return Fail(EPERM);
      return ActOn(call, i(1) == 0 ? call.thread : i(1));
    case SCMP_SYS(tkill):
    case SCMP_SYS(tgkill):
    case SCMP_SYS(rt_sigqueueinfo):
    case SCMP_SYS(rt_tgsigqueueinfo):
    case SCMP_SYS(pidfd_open):
    case SCMP_SYS(prlimit64):
    case SCMP_SYS(getpgid):
    case SCMP_SYS(getsid):
    case SCMP_SYS(sched_getaffinity):
    case SCMP_SYS(sched_setaffinity):
    case SCMP_SYS(sched_getparam):
    case SCMP_SYS(sched_setparam):
    case SCMP_SYS(sched_getscheduler):
    case SCMP_SYS(sched_setscheduler):
    case SCMP_SYS(sched_getattr):
    case SCMP_SYS(sched_setattr):
    case SCMP_SYS(sched_rr_get_interval): return ActOn(call, i(0));
    case kPrepareExecCall: return PrepareExec(call, i(0), w(1), w(2), i(4));

    case SCMP_SYS(brk): return MoveBreak(call, w(0));
    case SCMP_SYS(mmap): return Map(call, w(1), i(2), i(3));
    case SCMP_SYS(mremap): return Remap(call, w(1), w(2));

    case SCMP_SYS(socket): return MakeSocket(call, i(0), i(1), i(2));
    case SCMP_SYS(socketpair): return MakeSocketPair(call, i(0), i(1), w(3));
    case SCMP_SYS(bind): return Bind(call, i(0), w(1), i(2));
    case SCMP_SYS(listen): return Listen(call, i(0));
    case SCMP_SYS(connect): return Connect(call, i(0), w(1), i(2));
    case SCMP_SYS(accept): return Accept(call, i(0), w(1), w(2), 0);
    case SCMP_SYS(accept4): return Accept(call, i(0), w(1), w(2), i(3));
    case SCMP_SYS(getsockname): return GetSocketName(call, i(0), w(1), w(2), SocketEnd::kLocal);
    case SCMP_SYS(getpeername): return GetSocketName(call, i(0), w(1), w(2), SocketEnd::kPeer);
    case SCMP_SYS(setsockopt): return SetSocketOption(call, i(0), i(1), i(2), w(3));
    case SCMP_SYS(getsockopt): return GetSocketOption(call, i(0), i(1), i(2), w(3), w(4));
    default: return Fail(ENOSYS);
  }
}

}  // namespace shunt::runtime::sandbox
