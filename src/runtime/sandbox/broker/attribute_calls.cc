// Calls that change a file's mode, owner or times. Even with a descriptor they go by its path,
// since opening a file to read gives no right to change it.
#include <fcntl.h>
#include <sys/time.h>

#include "runtime/sandbox/broker/handlers.h"
#include "vfs/file_stream.h"

namespace shunt::runtime::sandbox {
namespace {

Follow FollowOf(const Target& target) {
  return !target.path || (target.flags & AT_SYMLINK_NOFOLLOW) != 0 ? Follow::kNo : Follow::kYes;
}

// None for a descriptor of what has no name, where a change can concern nobody else.
Expected<std::optional<PathAt>> Locate(SystemCall& call, const Target& target) {
  if (target.path) {
    std::string path = SHUNT_TRY(call.memory.ReadPath(*target.path));
    if (!path.empty() || (target.flags & AT_EMPTY_PATH) == 0)
      return SHUNT_TRY(call.Locate(target.fd, std::move(path)));
  }
  const struct stat status = SHUNT_TRY(StatDescriptor(call.thread, target.fd));
  const OpenFile* file = call.world.open_files.Find(HostId::Of(status));
  if (file == nullptr && S_ISREG(status.st_mode)) return Fail(EROFS);
  if (file == nullptr || file->is_removed) return std::nullopt;
  const PathAt at{"/", file->path};
  // Another command may have put another file there.
  const FileInfo there = SHUNT_TRY(call.FilesFor(at).Stat(at.path, Follow::kNo));
  if (file->lender != nullptr && !there.IsSameFile(file->info)) return Fail(ESTALE);
  return at;
}

Expected<Answer> Change(SystemCall& call, const Target& target, const Attributes& attributes) {
  const std::optional<PathAt> at = SHUNT_TRY(Locate(call, target));
  if (!at) {
    const OpenFile* removed = SHUNT_TRY(call.FindOpenFile(target.fd));
    auto* stream = removed != nullptr ? dynamic_cast<FileStream*>(removed->lender.get()) : nullptr;
    return stream != nullptr && !attributes.mode ? Done(stream->Touch(attributes)) : Answer();
  }
  const Files files = call.FilesFor(*at);
  // A later write-back would undo the change.
  if (call.world.open_files.has_copies() && files.Stat(at->path, FollowOf(target)))
    SHUNT_TRY(call.world.open_files.Flush(call.reached().back()));
  return Done(files.SetAttributes(at->path, attributes, FollowOf(target)));
}

Expected<std::array<timespec, 2>> ReadTimes(const Memory& memory, Address times,
                                            TimeFormat format) {
  constexpr long kThousand = 1000;
  using Pair = std::array<timespec, 2>;
  if (times == 0) return Pair{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
  if (format == TimeFormat::kSeconds) {
    const auto seconds = SHUNT_TRY(memory.Load<std::array<time_t, 2>>(times));
    return Pair{{{seconds[0], 0}, {seconds[1], 0}}};
  }
  Pair pair = SHUNT_TRY(memory.Load<Pair>(times));
  const long unit = format == TimeFormat::kMicroseconds ? kThousand : 1;
  for (timespec& time : pair) {
    if (unit == 1 && (time.tv_nsec == UTIME_NOW || time.tv_nsec == UTIME_OMIT)) continue;
    if (time.tv_nsec < 0 || time.tv_nsec >= std::nano::den / unit) return Fail(EINVAL);
    time.tv_nsec *= unit;
  }
  return pair;
}

std::optional<FileTime> TimeOf(const timespec& time, FileTime now) {
  if (time.tv_nsec == UTIME_OMIT) return std::nullopt;
  if (time.tv_nsec == UTIME_NOW) return now;
  return FileTime{time.tv_sec, static_cast<std::int32_t>(time.tv_nsec)};
}

}  // namespace

Expected<Answer> SetMode(SystemCall& call, const Target& target, int mode) {
  return Change(call, target, {.mode = mode & ALLPERMS});
}

Expected<Answer> SetOwner(SystemCall& call, const Target& target, int user, int group) {
  if (const std::optional<PathAt> at = SHUNT_TRY(Locate(call, target))) {
    if (SHUNT_TRY(call.FilesFor(*at).Stat(at->path, FollowOf(target))).is_system)
      return Fail(EROFS);
  }
  const auto stays = [](int id) { return id == -1 || id == kUserId; };
  if (!stays(user) || !stays(group)) return Fail(EPERM);
  return 0;
}

Expected<Answer> SetTimes(SystemCall& call, const Target& target, Address times,
                          TimeFormat format) {
  const auto [accessed, modified] = SHUNT_TRY(ReadTimes(call.memory, times, format));
  const FileTime now = FileTime::Now();
  return Change(call, target,
                {.accessed = TimeOf(accessed, now), .modified = TimeOf(modified, now)});
}

}  // namespace shunt::runtime::sandbox
