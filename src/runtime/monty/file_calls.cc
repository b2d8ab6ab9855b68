#include "runtime/monty/file_calls.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>

#include "base/text/path.h"
#include "base/text/unicode.h"
#include "vfs/walk.h"

namespace shunt::runtime::monty {
namespace {

// The tags of OsCall's arms.
enum FileCall : std::uint8_t {
  kExists = 2,
  kIsFile = 3,
  kIsDirectory = 4,
  kIsSymlink = 5,
  kReadText = 6,
  kReadBytes = 7,
  kStat = 8,
  kListDirectory = 9,
  kResolve = 10,
  kAbsolute = 11,
  kUnlink = 12,
  kRemoveDirectory = 13,
  kWriteText = 14,
  kAppendText = 15,
  kWriteBytes = 16,
  kAppendBytes = 17,
  kOpen = 18,
  kMakeDirectory = 19,
  kRename = 20,
  kScan = 33,
};

std::string_view ErrorType(int code) {
  switch (code) {
    case ENOENT: return "FileNotFoundError";
    case EEXIST: return "FileExistsError";
    case EISDIR: return "IsADirectoryError";
    case ENOTDIR: return "NotADirectoryError";
    case EACCES:
    case EPERM: return "PermissionError";
    default: return "OSError";
  }
}

std::uint32_t TypeBits(FileType type) {
  switch (type) {
    case FileType::kDirectory: return S_IFDIR;
    case FileType::kSymlink: return S_IFLNK;
    case FileType::kCharDevice: return S_IFCHR;
    case FileType::kBlockDevice: return S_IFBLK;
    case FileType::kPipe: return S_IFIFO;
    case FileType::kSocket: return S_IFSOCK;
    default: return S_IFREG;
  }
}

bool HasType(const Expected<FileInfo>& info, FileType type) { return info && info->type == type; }

void AddStatus(const FileInfo& info, Values& result) {
  const auto number = [&](std::uint64_t value) {
    return result.Int(static_cast<std::int64_t>(value));
  };
  const auto time = [&](FileTime when) {
    return result.Float(static_cast<double>(when.seconds) + (when.nanoseconds * 1e-9));
  };
  const std::array<std::pair<std::string_view, NodeId>, 10> fields{{
      {"st_mode", number(TypeBits(info.type) | info.mode)},
      {"st_ino", number(info.inode)},
      {"st_dev", number(info.device)},
      {"st_nlink", number(info.links)},
      {"st_uid", number(kUserId)},
      {"st_gid", number(kUserId)},
      {"st_size", number(info.size)},
      {"st_atime", time(info.accessed)},
      {"st_mtime", time(info.modified)},
      {"st_ctime", time(info.changed)},
  }};
  result.NamedTuple("os.stat_result", fields);
}

void AddListing(const Files& files, std::string_view path, Values& result) {
  std::vector<NodeId> paths;
  for (const DirEntry& entry : OrRaise(files.List(path), path)) {
    RequireText(entry.name);
    paths.push_back(result.Path(JoinPath(path, entry.name)));
  }
  result.Sequence(kList, paths);
}

// As os.path.realpath(), which keeps the components that do not exist.
std::string Resolve(const Files& files, std::string_view path, int& links_left) {
  std::string resolved = "/";
  for (std::string_view name = TakeComponent(path); !name.empty(); name = TakeComponent(path)) {
    CheckBudget();
    const std::string next = NormalizePath(resolved, name);
    if (Expected<std::string> real = files.RealPath(next)) {
      resolved = std::move(*real);
    } else if (const Expected<std::string> target = files.ReadLink(next);
               target && links_left > 0) {
      resolved = Resolve(files, JoinPath(resolved, *target), --links_left);
    } else {
      resolved = next;
    }
  }
  return resolved;
}

std::string Resolve(const Files& files, std::string_view path) {
  int links_left = 40;
  return Resolve(files, path, links_left);
}

// Monty holds no file open: each later read or write names the path again.
void Open(const Files& files, HeldFiles& held, const Message& call, Values& result) {
  const std::string_view path = call.Bytes(1);
  const std::string_view mode = call.Bytes(2);
  OpenMode how = kOpenRead;
  if (mode.starts_with('w')) how = kOpenWrite;
  if (mode.starts_with('a')) how = kOpenAppend;
  const StreamPtr stream = OrRaise(files.Open(path, how), path);
  if (stream->Info().is_directory()) throw OsError({.code = EISDIR}, path);
  if (how.write) OrRaise(held.Opened(path, stream), path);
  result.FileHandle(path, mode);
}

void Write(const Files& files, HeldFiles& held, const Message::Field& call, Values& result) {
  const Message write(call.bytes);
  const std::string_view path = write.Bytes(1);
  const std::string_view data = write.Bytes(2);
  const bool append = call.tag == kAppendText || call.tag == kAppendBytes;
  const bool text = call.tag == kWriteText || call.tag == kAppendText;
  const StreamPtr stream = OrRaise(files.Open(path, append ? kOpenAppend : kOpenWrite), path);
  try {
    stream->Write(data);
  } catch (const StreamError& failure) {
    throw OsError(failure.error, path);
  }
  OrRaise(held.Written(stream), path);
  result.Int(static_cast<std::int64_t>(text ? CountRunes(data) : data.size()));
}

void MakeDirectory(const Files& files, const Message& call) {
  const std::string_view path = call.Bytes(1);
  const bool parents = call.Number(2) != 0;
  const bool may_exist = call.Number(3) != 0;
  Expected<void> made = files.MakeDirectory(path);
  if (!made && made.error().code == ENOENT && parents) made = files.MakeDirectories(path);
  if (!made && !(may_exist && files.IsDirectory(path))) throw OsError(made.error(), path);
}

// Replies with the tree, from which Monty picks what a pattern matches.
void Scan(const Files& files, const Message& call, Values& result) {
  using Event = Walker::Event;
  const std::string_view root = call.Bytes(1);
  const std::uint64_t deepest = call.Has(2) ? call.Number(2) : UINT64_MAX;
  OrRaise(files.Stat(root), root);
  MemoryCharge charge;
  std::vector<NodeId> entries;
  const FollowLinks links = call.Number(3) != 0 ? FollowLinks::kAlways : FollowLinks::kRoot;
  for (Walker walk(files, root, links); walk.Next();) {
    if (walk.event() == Event::kUnreadable && walk.depth() == 0) throw OsError(walk.error(), root);
    if (walk.event() == Event::kLeave || walk.event() == Event::kUnreadable) continue;
    if (walk.event() == Event::kEnter && walk.depth() >= deepest) walk.Prune();
    RequireText(walk.relative_path());
    const Expected<FileInfo> own = files.Stat(walk.path(), Follow::kNo);
    const bool is_link = HasType(own, FileType::kSymlink);
    const Expected<FileInfo> info = is_link ? files.Stat(walk.path()) : own;
    const std::array entry{result.Str(walk.relative_path()),
                           result.Bool(HasType(info, FileType::kDirectory)),
                           result.Bool(HasType(info, FileType::kRegular)), result.Bool(is_link)};
    entries.push_back(result.Sequence(kTuple, entry));
    charge.Set(result.arena().bytes().size());
  }
  result.Sequence(kList, entries);
}

void Read(const Files& files, HeldFiles& held, const Message::Field& call, Values& result) {
  OrRaise(held.Release(files, call.bytes), call.bytes);
  const std::string bytes = OrRaise(files.ReadFile(call.bytes), call.bytes);
  if (call.tag == kReadBytes) {
    result.Bytes(bytes);
  } else {
    RequireText(bytes);
    result.Str(bytes);
  }
}

void Rename(const Files& files, const Message& call) {
  OrRaise(files.Rename(call.Bytes(1), call.Bytes(2)), call.Bytes(1), call.Bytes(2));
}

}  // namespace

bool CallFiles(const Files& files, HeldFiles& held, const Message::Field& call, Values& result) {
  const std::string_view path = call.bytes;
  switch (call.tag) {
    case kExists: result.Bool(files.Stat(path).has_value()); break;
    case kIsFile: result.Bool(HasType(files.Stat(path), FileType::kRegular)); break;
    case kIsDirectory: result.Bool(files.IsDirectory(path)); break;
    case kIsSymlink: result.Bool(HasType(files.Stat(path, Follow::kNo), FileType::kSymlink)); break;
    case kReadText:
    case kReadBytes: Read(files, held, call, result); break;
    case kStat: AddStatus(OrRaise(files.Stat(path), path), result); break;
    case kListDirectory: AddListing(files, path, result); break;
    case kResolve: result.Path(Resolve(files, path)); break;
    case kAbsolute: result.Path(path); break;
    case kUnlink: OrRaise(files.RemoveFile(path), path); break;
    case kRemoveDirectory: OrRaise(files.RemoveDirectory(path), path); break;
    case kWriteText:
    case kAppendText:
    case kWriteBytes:
    case kAppendBytes: Write(files, held, call, result); break;
    case kOpen: Open(files, held, Message(call.bytes), result); break;
    case kMakeDirectory: MakeDirectory(files, Message(call.bytes)); break;
    case kRename: Rename(files, Message(call.bytes)); break;
    case kScan: Scan(files, Message(call.bytes), result); break;
    default: return false;
  }
  return true;
}

Exception OsError(const Error& error, std::string_view path, std::string_view target) {
  std::string message = fmt::format("[Errno {}] {}", error.code, error.Message());
  if (!path.empty()) message += fmt::format(": '{}'", path);
  if (!target.empty()) message += fmt::format(" -> '{}'", target);
  return {std::string(ErrorType(error.code)), std::move(message)};
}

void RequireText(std::string_view bytes) {
  if (IsValidUtf8(bytes)) return;
  std::size_t position = 0;
  for (Rune rune = DecodeRune(bytes); rune.valid; rune = DecodeRune(bytes.substr(position))) {
    position += rune.size;
  }
  const auto byte = static_cast<unsigned char>(bytes[position]);
  const bool can_start = byte >= 0xc2 && byte <= 0xf4;
  throw Exception{"UnicodeDecodeError",
                  fmt::format("'utf-8' codec can't decode byte {:#04x} in position {}: invalid {} "
                              "byte",
                              byte, position, can_start ? "continuation" : "start")};
}

}  // namespace shunt::runtime::monty
