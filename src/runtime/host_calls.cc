#include "runtime/host_calls.h"

#include <cstring>

#include "base/io/memory_stream.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"

namespace shunt::runtime {
namespace {

// What a file or a stream can fail with.
const char* ErrorName(int code) {
  switch (code) {
#define NAME(name) \
  case name: return #name
    NAME(EPERM);
    NAME(ENOENT);
    NAME(EINTR);
    NAME(EIO);
    NAME(ENXIO);
    NAME(E2BIG);
    NAME(EBADF);
    NAME(EAGAIN);
    NAME(ENOMEM);
    NAME(EACCES);
    NAME(EBUSY);
    NAME(EEXIST);
    NAME(EXDEV);
    NAME(ENODEV);
    NAME(ENOTDIR);
    NAME(EISDIR);
    NAME(EINVAL);
    NAME(ENFILE);
    NAME(EMFILE);
    NAME(ETXTBSY);
    NAME(EFBIG);
    NAME(ENOSPC);
    NAME(ESPIPE);
    NAME(EROFS);
    NAME(EMLINK);
    NAME(EPIPE);
    NAME(ERANGE);
    NAME(ENAMETOOLONG);
    NAME(ENOSYS);
    NAME(ENOTEMPTY);
    NAME(ELOOP);
    NAME(EOVERFLOW);
    NAME(EILSEQ);
    NAME(EOPNOTSUPP);
    NAME(ECONNRESET);
    NAME(ETIMEDOUT);
    NAME(ECONNREFUSED);
    NAME(ESTALE);
    NAME(EDQUOT);
    NAME(ECANCELED);
#undef NAME
    default: return "UNKNOWN";
  }
}

using Reply = Expected<std::string>;

constexpr std::size_t kMostOpenFiles = 1024;
constexpr std::size_t kLargestRead = 1 << 20;

template <typename Integer = std::int64_t>
Expected<Integer> NextNumber(FieldReader& arguments) {
  if (const std::optional<Integer> number = ParseInteger<Integer>(arguments.Next())) return *number;
  return Fail(EINVAL);
}

Expected<std::string_view> NextPath(FieldReader& arguments) {
  const std::string_view path = arguments.Next();
  if (path.contains('\0')) return Fail(EINVAL);
  return path;
}

Expected<FileTime> NextTime(FieldReader& arguments) {
  const std::int64_t milliseconds = SHUNT_TRY(NextNumber(arguments));
  const std::int64_t fraction = (milliseconds % 1000 + 1000) % 1000;
  return FileTime{milliseconds / 1000 - (milliseconds % 1000 < 0 ? 1 : 0),
                  static_cast<std::int32_t>(fraction * 1'000'000)};
}

// Milliseconds from now. An empty field means never.
Deadline NextDeadline(FieldReader& arguments) {
  const Expected<std::int64_t> wait = NextNumber(arguments);
  return wait ? After(std::chrono::duration<double, std::milli>(*wait)) : kNever;
}

Reply Done(const Expected<void>& result) {
  if (!result) return std::unexpected(result.error());
  return "";
}

// The high bits of st_mode.
std::uint32_t TypeBits(FileType type) {
  switch (type) {
    case FileType::kDirectory: return 0040000;
    case FileType::kSymlink: return 0120000;
    case FileType::kCharDevice: return 0020000;
    case FileType::kBlockDevice: return 0060000;
    case FileType::kPipe: return 0010000;
    case FileType::kSocket: return 0140000;
    case FileType::kRegular: break;
  }
  return 0100000;
}

std::string StatsJson(const FileInfo& info) {
  const auto milliseconds = [](FileTime time) {
    return static_cast<double>(time.seconds) * 1e3 + time.nanoseconds / 1e6;
  };
  return fmt::format(R"({{"dev":{},"mode":{},"nlink":{},"uid":{},"gid":{},"ino":{},"size":{},)"
                     R"("blocks":{},"atimeMs":{},"mtimeMs":{},"ctimeMs":{}}})",
                     info.device, TypeBits(info.type) | info.mode, info.links, kUserId, kUserId,
                     info.inode, info.size, info.blocks, milliseconds(info.accessed),
                     milliseconds(info.modified), milliseconds(info.changed));
}

// Each entry is its type bits, a slash, its name and a slash.
std::string Listing(const std::vector<DirEntry>& entries) {
  std::string text;
  for (const DirEntry& entry : entries) {
    text += fmt::format("{}/{}/", TypeBits(entry.type), entry.name);
  }
  return text;
}

Reply Access(const Files& files, std::string_view path, int wanted) {
  SHUNT_TRY(files.Stat(path));
  for (const Permission one : {Permission::kRead, Permission::kWrite, Permission::kExecute}) {
    if ((wanted & static_cast<int>(one)) != 0) SHUNT_TRY(files.Access(path, one));
  }
  return "";
}

// Takes a position, or an empty field for the stream's own, and then a size or the bytes to write.
Reply Transfer(Stream& stream, bool writing, FieldReader& arguments) {
  std::optional<std::uint64_t> resume;
  if (const Expected<std::int64_t> position = NextNumber(arguments)) {
    resume = SHUNT_TRY(stream.Seek(0, Stream::Whence::kCurrent));
    SHUNT_TRY(stream.Seek(*position, Stream::Whence::kStart));
  }
  std::string bytes;
  if (writing) {
    stream.Write(arguments.Next());
  } else {
    const std::size_t most = std::min(SHUNT_TRY(NextNumber<std::size_t>(arguments)), kLargestRead);
    // A file gives all that is asked for, as read(2) does; a pipe gives what it has.
    const bool is_file = stream.Info().is_regular();
    while (bytes.size() < most) {
      const Chunk chunk = stream.Read(most - bytes.size(), Stream::kNoDelimiter);
      bytes += chunk.bytes;
      if (chunk.bytes.empty() || !is_file) break;
    }
  }
  if (resume) SHUNT_TRY(stream.Seek(static_cast<std::int64_t>(*resume), Stream::Whence::kStart));
  return bytes;
}

}  // namespace

std::string HostCalls::Answer(std::string_view call, FieldReader arguments) {
  Error error;
  try {
    const Reply reply = Dispatch(call, arguments);
    if (reply) return PackFields({"", *reply});
    error = reply.error();
  } catch (const StreamError& failure) {
    error = failure.error;
  }
  return PackFields({ErrorName(error.code), error.Message(), std::to_string(error.code)});
}

void HostCalls::Print(bool to_stderr, std::string_view bytes) {
  if (ctx_ == nullptr) return;
  if (to_stderr) return ctx_->WriteError(bytes);
  ctx_->out.Write(bytes);
  ctx_->out.Flush();
}

void HostCalls::CloseAll() {
  for (const auto& [fd, stream] : std::exchange(open_, {})) {
    if (const Expected<void> committed = stream->Commit(); !committed) {
      ThrowWriteError(committed.error());
    }
  }
}

Reply HostCalls::Dispatch(std::string_view call, FieldReader& arguments) {
  if (call == "sleep") {
    SleepUntil(NextDeadline(arguments));
    return "";
  }
  if (call.starts_with("fd.")) {
    return OnDescriptor(call, SHUNT_TRY(NextNumber<int>(arguments)), arguments);
  }
  return OnPath(call, SHUNT_TRY(NextPath(arguments)), arguments);
}

Reply HostCalls::OnPath(std::string_view call, std::string_view path, FieldReader& arguments) {
  if (call == "open") return Open(path, arguments);
  if (call == "stat") return StatsJson(SHUNT_TRY(files_.Stat(path)));
  if (call == "lstat") return StatsJson(SHUNT_TRY(files_.Stat(path, Follow::kNo)));
  if (call == "scandir") return Listing(SHUNT_TRY(files_.List(path)));
  if (call == "readlink") return files_.ReadLink(path);
  if (call == "realpath") return files_.RealPath(path);
  if (call == "access") return Access(files_, path, SHUNT_TRY(NextNumber<int>(arguments)));
  if (call == "unlink") return Done(files_.RemoveFile(path));
  if (call == "rmdir") return Done(files_.RemoveDirectory(path));
  if (call == "rename") return Done(files_.Rename(path, SHUNT_TRY(NextPath(arguments))));
  if (call == "link") return Done(files_.Link(path, SHUNT_TRY(NextPath(arguments))));
  if (call == "symlink") return Done(files_.Symlink(path, SHUNT_TRY(NextPath(arguments))));
  if (call == "mkdir" || call == "chmod") {
    const std::uint32_t mode = SHUNT_TRY(NextNumber<std::uint32_t>(arguments)) & 07777;
    return Done(call == "mkdir" ? files_.MakeDirectory(path, mode)
                                : files_.SetAttributes(path, {.mode = mode}));
  }
  if (call == "utime") {
    const FileTime accessed = SHUNT_TRY(NextTime(arguments));
    const FileTime modified = SHUNT_TRY(NextTime(arguments));
    return Done(files_.SetAttributes(path, {.accessed = accessed, .modified = modified}));
  }
  return Fail(ENOSYS);
}

// Takes a letter for each of OpenMode's switches, and the permissions.
Reply HostCalls::Open(std::string_view path, FieldReader& arguments) {
  if (open_.size() >= kMostOpenFiles) return Fail(EMFILE);
  const std::string_view letters = arguments.Next();
  const OpenMode mode{letters.contains('r'),
                      letters.contains('w'),
                      letters.contains('c'),
                      letters.contains('t'),
                      letters.contains('a'),
                      letters.contains('x'),
                      SHUNT_TRY(NextNumber<std::uint32_t>(arguments)) & 07777};
  StreamPtr stream = SHUNT_TRY(files_.Open(path, mode));
  int fd = 3;
  while (Find(fd) != nullptr) ++fd;
  open_[fd] = std::move(stream);
  return std::to_string(fd);
}

Reply HostCalls::OnDescriptor(std::string_view call, int fd, FieldReader& arguments) {
  const StreamPtr empty = ctx_ == nullptr && fd == 0 ? MakeTextSource("") : nullptr;
  Stream* const stream = empty != nullptr ? empty.get() : Find(fd);
  if (stream == nullptr) return Fail(EBADF);
  if (call == "fd.read" || call == "fd.write") {
    return Transfer(*stream, call == "fd.write", arguments);
  }
  if (call == "fd.wait") return stream->WaitReadable(NextDeadline(arguments)) ? "ready" : "";
  if (call == "fd.fstat") return StatsJson(stream->Info());
  if (call == "fd.ftruncate") {
    return Done(stream->Resize(SHUNT_TRY(NextNumber<std::uint64_t>(arguments))));
  }
  if (call == "fd.close") {
    const auto closed = open_.extract(fd);
    return closed ? Done(closed.mapped()->Commit()) : "";
  }
  return Fail(ENOSYS);
}

Stream* HostCalls::Find(int fd) {
  if (const auto found = open_.find(fd); found != open_.end()) return found->second.get();
  return ctx_ != nullptr && fd >= 0 ? ctx_->process.fds.Get(fd).get() : nullptr;
}

}  // namespace shunt::runtime
