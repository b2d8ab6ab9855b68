// Calls that add, remove or move a name.
#include <fcntl.h>

#include <cstdio>

#include "base/text/path.h"
#include "runtime/sandbox/broker/handlers.h"

namespace shunt::runtime::sandbox {
namespace {

// For a call with two paths, which may start from different directories.
Expected<std::string> ReadWholePath(SystemCall& call, int directory, Address path) {
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  return at.cwd == call.guest.cwd ? at.path : JoinPath(at.cwd, at.path);
}

}  // namespace

Expected<Answer> MakeDirectory(SystemCall& call, int directory, Address path, int mode) {
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  return Done(call.FilesFor(at).MakeDirectory(at.path, mode));
}

Expected<Answer> MakeNode(SystemCall& call, int directory, Address path, int mode) {
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  const bool is_pipe = S_ISFIFO(mode);
  if (!is_pipe && !S_ISREG(mode) && (mode & S_IFMT) != 0) return Fail(EPERM);
  const Files files = call.FilesFor(at);
  if (is_pipe) return Done(files.MakePipe(at.path, mode & ALLPERMS));
  OpenMode creation = kOpenNew;
  creation.permissions = mode & ALLPERMS;
  return Done(files.WriteFile(at.path, "", creation));
}

Expected<Answer> Remove(SystemCall& call, int directory, Address path, int flags) {
  if ((flags & ~AT_REMOVEDIR) != 0) return Fail(EINVAL);
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  const Files files = call.FilesFor(at);
  SHUNT_TRY(flags == 0 ? files.RemoveFile(at.path) : files.RemoveDirectory(at.path));
  call.world.open_files.Removed(call.reached().back());
  call.world.socket_files.Removed(call.reached().back());
  return 0;
}

Expected<Answer> Rename(SystemCall& call, int from_directory, Address from, int to_directory,
                        Address to, int flags) {
  if ((flags & ~RENAME_NOREPLACE) != 0) return Fail(EINVAL);
  World& world = call.world;
  const std::string target = SHUNT_TRY(ReadWholePath(call, to_directory, to));
  const PathAt at{call.guest.cwd, SHUNT_TRY(ReadWholePath(call, from_directory, from))};
  const Files files = call.FilesFor(at);
  if (flags != 0 && files.Stat(target, Follow::kNo)) return Fail(EEXIST);
  if (world.open_files.has_copies() && files.Stat(at.path, Follow::kNo))
    SHUNT_TRY(world.open_files.Flush(call.reached().back()));
  SHUNT_TRY(call.FilesFor(at).Rename(at.path, target));
  const std::string& old_path = call.reached().front();
  const std::string& new_path = call.reached().back();
  if (old_path == new_path) return 0;
  world.guests.Renamed(old_path, new_path);
  world.open_files.Renamed(old_path, new_path);
  world.socket_files.Renamed(old_path, new_path);
  return 0;
}

Expected<Answer> Link(SystemCall& call, int from_directory, Address from, int to_directory,
                      Address to, int flags) {
  if ((flags & ~AT_SYMLINK_FOLLOW) != 0) return Fail(EINVAL);
  const std::string target = SHUNT_TRY(ReadWholePath(call, to_directory, to));
  const PathAt at{call.guest.cwd, SHUNT_TRY(ReadWholePath(call, from_directory, from))};
  const Files files = call.FilesFor(at);
  return Done(files.Link(flags == 0 ? at.path : SHUNT_TRY(files.RealPath(at.path)), target));
}

Expected<Answer> Symlink(SystemCall& call, Address target, int directory, Address path) {
  const std::string text = SHUNT_TRY(call.memory.ReadPath(target));
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  return Done(call.FilesFor(at).Symlink(text, at.path));
}

Expected<Answer> Truncate(SystemCall& call, Address path, std::int64_t size) {
  if (size < 0) return Fail(EINVAL);
  const PathAt at = SHUNT_TRY(call.ReadPath(AT_FDCWD, path));
  const Files files = call.FilesFor(at);
  StreamPtr stream =
      SHUNT_TRY(files.Open(at.path, {.write = true, .pipes = OpenMode::Pipes::kRefuse}));
  const std::string real = call.reached().back();
  const UniqueFd file =
      SHUNT_TRY(call.world.open_files.HandOver(files, real, std::move(stream), O_WRONLY));
  if (ftruncate(file.get(), size) != 0) return Fail(errno);
  return 0;
}

}  // namespace shunt::runtime::sandbox
