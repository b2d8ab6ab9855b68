// Calls that make a descriptor of a file, or lock one.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include "base/processes/worker_path.h"
#include "base/random_id.h"
#include "runtime/sandbox/broker/handlers.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

bool Has(int flags, int wanted) { return (flags & wanted) == wanted; }

// Each end waits until the other is open.
Expected<Answer> OpenNamedPipe(SystemCall& call, std::shared_ptr<NamedPipeEnd> end, int flags) {
  const bool has_met = end->HasMetOtherEnd();
  if (!has_met && !Has(flags, O_NONBLOCK)) {
    Answer later = Answer::Of(Answer::Kind::kLater);
    later.pipe_end = std::move(end);
    return later;
  }
  if (!has_met && (flags & O_ACCMODE) == O_WRONLY) return Fail(ENXIO);
  call.world.may_wake = true;
  call.world.named_pipes.insert(end->pipe());
  UniqueFd fd = SHUNT_TRY(Reopen(end->fd(), flags & (O_ACCMODE | O_NONBLOCK)));
  return Answer::Descriptor(std::move(fd), flags);
}

Expected<Answer> OpenAt(SystemCall& call, const PathAt& at, int flags, int mode) {
  if (call.earlier != nullptr && call.earlier->pipe_end != nullptr)
    return OpenNamedPipe(call, std::move(call.earlier->pipe_end), flags);
  OpenFiles& open_files = call.world.open_files;
  const Files files = call.FilesFor(at);
  const Follow follow = Has(flags, O_NOFOLLOW) ? Follow::kNo : Follow::kYes;
  if ((flags & (O_PATH | O_DIRECTORY | O_NOFOLLOW)) != 0) {
    const Expected<FileInfo> info = files.Stat(at.path, follow);
    if (!info && (info.error().code != ENOENT || !Has(flags, O_CREAT) || Has(flags, O_PATH)))
      return std::unexpected(info.error());
    if (info && Has(flags, O_DIRECTORY) && !info->is_directory()) return Fail(ENOTDIR);
    if (Has(flags, O_PATH)) {
      return Answer::Descriptor(
          SHUNT_TRY(open_files.HandOverPlaceholder(call.reached().back(), *info)), flags);
    }
    if (info && info->is_symlink()) return Fail(Has(flags, O_CREAT | O_EXCL) ? EEXIST : ELOOP);
  }

  const int access = flags & O_ACCMODE;
  StreamPtr stream =
      SHUNT_TRY(files.Open(at.path, {.read = access != O_WRONLY,
                                     .write = access != O_RDONLY,
                                     .create = Has(flags, O_CREAT),
                                     .truncate = Has(flags, O_TRUNC),
                                     .append = Has(flags, O_APPEND),
                                     .exclusive = Has(flags, O_EXCL),
                                     .permissions = static_cast<mode_t>(mode) & ALLPERMS,
                                     .pipes = OpenMode::Pipes::kReturnAtOnce}));
  const std::string path = call.reached().back();
  if (call.world.socket_files.Find(path)) return Fail(ENXIO);
  if (auto end = std::dynamic_pointer_cast<NamedPipeEnd>(stream))
    return OpenNamedPipe(call, std::move(end), flags);
  const bool is_directory =
      dynamic_cast<Lendable*>(stream.get()) == nullptr && stream->Info().is_directory();
  UniqueFd fd =
      SHUNT_TRY(is_directory ? open_files.HandOverPlaceholder(path, stream->Info())
                             : open_files.HandOver(files, path, std::move(stream), flags));
  NoteOpenedFile(call);
  return Answer::Descriptor(std::move(fd), flags);
}

Expected<Answer> OpenShortcutLibrary(SystemCall& call, const PathAt& at, int flags) {
  UniqueFd library(
      open(FindWorkerFile(call.world.setting.worker_directory, "shortcut.so").c_str(), flags));
  if (!library) return Fail(errno);
  return Answer::Descriptor(
      SHUNT_TRY(call.world.open_files.HandOver(call.FilesFor(at), at.path,
                                               OpenSystemFile(std::move(library)), flags)),
      flags);
}

}  // namespace

Expected<Answer> Open(SystemCall& call, int directory, Address path, int flags, int mode) {
  if (Has(flags, O_TMPFILE)) return Fail(EOPNOTSUPP);
  if (!Has(flags, O_PATH) && (Has(flags, O_CREAT | O_DIRECTORY) || Has(flags, O_ACCMODE)))
    return Fail(EINVAL);
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  if (at.path == kShortcutLibrary && flags == (O_RDONLY | O_CLOEXEC))
    return OpenShortcutLibrary(call, at, flags);
  return OpenAt(call, at, flags, mode);
}

// As a removed file in /dev/shm, it counts against the memory limit.
Expected<Answer> MakeMemoryFile(SystemCall& call, int flags) {
  if ((flags & ~(MFD_CLOEXEC | MFD_ALLOW_SEALING)) != 0) return Fail(EINVAL);
  const PathAt at{"/", fmt::format("{}/.{}", kSharedMemoryPath, NewUuid())};
  const int open_flags = O_RDWR | O_CREAT | O_EXCL | (Has(flags, MFD_CLOEXEC) ? O_CLOEXEC : 0);
  Answer answer = SHUNT_TRY(OpenAt(call, at, open_flags, ACCESSPERMS));
  SHUNT_TRY(call.FilesFor(at).RemoveFile(at.path));
  call.world.open_files.Removed(at.path);
  return answer;
}

// A lock on one of the system's files would be felt outside the sandbox, and guards nothing.
Expected<Answer> Lock(SystemCall& call, int fd) {
  const struct stat status = SHUNT_TRY(StatDescriptor(call.thread, fd));
  const OpenFile* file = call.world.open_files.Find(HostId::Of(status));
  if (file == nullptr || file->info.is_system) return 0;
  if (file->placeholder) return Fail(ENOLCK);
  return Answer::Of(Answer::Kind::kGoOn);
}

Expected<Answer> Control(SystemCall& call, int fd, int command, int argument) {
  switch (command) {
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return Lock(call, fd);
    case F_GETLK:
    case F_OFD_GETLK: {
      if (SHUNT_TRY(call.FindOpenFile(fd)) != nullptr) return Answer::Of(Answer::Kind::kGoOn);
      return Done(call.memory.Store<decltype(flock::l_type)>(call.Word(2), F_UNLCK));
    }
    case F_SETOWN: return ActOn(call, argument == 0 ? call.thread : argument);
    default: return Fail(EINVAL);
  }
}

}  // namespace shunt::runtime::sandbox
