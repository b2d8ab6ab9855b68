// Calls about a process's place and identity, and those that name another process.
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>

#include "runtime/sandbox/broker/handlers.h"

namespace shunt::runtime::sandbox {

Expected<Answer> GetDirectory(SystemCall& call, Address buffer, std::uint64_t size) {
  const PathAt at{"/", call.guest.cwd};
  const Expected<void> there = call.FilesFor(at).Access(at.path, Permission::kExecute);
  if (!there && there.error().code == ENOENT) return Fail(ENOENT);
  const std::string_view text(at.path.c_str(), at.path.size() + 1);
  if (text.size() > size) return Fail(ERANGE);
  SHUNT_TRY(call.memory.Write(buffer, text));
  return std::ssize(text);
}

Expected<Answer> ChangeDirectory(SystemCall& call, const PathAt& at) {
  const FileInfo info = SHUNT_TRY(call.FilesFor(at).Stat(at.path));
  if (!info.is_directory()) return Fail(ENOTDIR);
  if (!Permits(info, Permission::kExecute)) return Fail(EACCES);
  call.guest.cwd = call.reached().back();
  return 0;
}

Expected<Answer> NameSystem(SystemCall& call, Address buffer) {
  utsname names{};
  uname(&names);
  std::ranges::fill(names.nodename, '\0');
  std::ranges::fill(names.domainname, '\0');
  std::ranges::copy(kHostName, names.nodename);
  return Done(call.memory.Store(buffer, names));
}

Expected<Answer> GetIds(SystemCall& call, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) SHUNT_TRY(call.memory.Store(call.Word(i), kUserId));
  return 0;
}

Expected<Answer> SetIds(SystemCall& call, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (call.Int(i) != kUserId && (call.Int(i) != -1 || count == 1)) return Fail(EPERM);
  }
  return 0;
}

Expected<Answer> GetGroups(SystemCall& call, int size, Address buffer) {
  if (size < 0) return Fail(EINVAL);
  if (size > 0) SHUNT_TRY(call.memory.Store(buffer, kUserId));
  return 1;
}

// A process group lies within one session, and the command's sessions hold nothing else.
Expected<Answer> Signal(SystemCall& call, pid_t target, int signal) {
  if (target > 0) return ActOn(call, target);
  std::vector<pid_t> processes = call.world.guests.Processes();
  if (target == -1) {
    std::erase(processes, call.guest.id);
    if (processes.empty()) return Fail(ESRCH);
    for (const pid_t process : processes) {
      if (kill(process, signal) != 0 && errno == EINVAL) return Fail(EINVAL);
    }
    return 0;
  }
  const auto is_member = [&](pid_t process) { return -getpgid(process) == target; };
  if (target != 0 && std::ranges::none_of(processes, is_member)) return Fail(ESRCH);
  return Answer::Of(Answer::Kind::kGoOn);
}

Expected<Answer> ActOn(SystemCall& call, pid_t target) {
  if (target <= 0) return Fail(EINVAL);
  if (!call.world.guests.Includes(target)) return Fail(ESRCH);
  return Answer::Of(Answer::Kind::kGoOn);
}

}  // namespace shunt::runtime::sandbox
