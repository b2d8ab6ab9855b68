#include "runtime/sandbox/broker/call.h"

#include <fcntl.h>

#include "base/text/path.h"

namespace shunt::runtime::sandbox {

World::World(const Setting& command_setting)
    : setting(command_setting),
      own_files({guests, open_files, setting.system, asker}, setting.network, setting.agent_id,
                setting.scratch),
      socket_files(FilesAt("/")) {}

Files World::FilesAt(std::string_view cwd) {
  Caller caller = setting.files.caller();
  caller.cwd = cwd;
  caller.surroundings = &own_files;
  return {setting.files.file_system(), caller};
}

Answer Answer::Of(Kind kind, std::int64_t value, UniqueFd fd) {
  Answer answer(value);
  answer.kind = kind;
  answer.fd = std::move(fd);
  return answer;
}

Answer Answer::Descriptor(UniqueFd fd, int flags) {
  return Of(Kind::kDescriptor, flags & O_CLOEXEC, std::move(fd));
}

SystemCall::SystemCall(World& its_world, const seccomp_notif& request, Memory its_memory,
                       Install installer)
    : world(its_world),
      thread(static_cast<pid_t>(request.pid)),
      guest(*world.guests.Find(thread)),
      memory(its_memory),
      install(std::move(installer)),
      data_(request.data) {
  world.asker = thread;
}

Expected<PathAt> SystemCall::ReadPath(int directory, Address path) {
  return Locate(directory, SHUNT_TRY(memory.ReadPath(path)));
}

Expected<PathAt> SystemCall::Locate(int directory, std::string path) {
  if (path.empty()) return Fail(ENOENT);
  if (directory == AT_FDCWD || IsAbsolute(path)) return PathAt{guest.cwd, std::move(path)};
  const OpenFile* file = SHUNT_TRY(FindOpenFile(directory));
  if (file == nullptr || !file->info.is_directory()) return Fail(ENOTDIR);
  if (file->is_removed) return Fail(ENOENT);
  return PathAt{file->path, std::move(path)};
}

Files SystemCall::FilesFor(const PathAt& at) {
  Caller caller = world.FilesAt(at.cwd).caller();
  caller.umask = guest.umask;
  caller.burst = &*world.burst;
  caller.child_words = guest.image->judged_words;
  reached_.clear();
  caller.reached = &reached_;
  return {world.setting.files.file_system(), caller};
}

Expected<OpenFile*> SystemCall::FindOpenFile(int fd) {
  return world.open_files.Find(HostId::Of(SHUNT_TRY(StatDescriptor(thread, fd))));
}

}  // namespace shunt::runtime::sandbox
