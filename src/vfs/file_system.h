#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/descriptors.h"
#include "base/io/file_info.h"
#include "base/io/stream.h"
#include "base/result.h"

namespace shunt {

class Burst;
class Directory;
class Surroundings;

// On whose behalf a file operation is done.
struct Caller {
  std::string_view cwd = "/";  // Absolute.
  std::uint32_t umask = 022;
  const Descriptors* fds = nullptr;    // What /dev/stdin and /dev/fd/N mean.
  std::string_view command;            // For admission. Empty for the shell's own operations.
  std::span<const std::string> words;  // Of the command. An approval is bound to them.
  Burst* burst = nullptr;              // Of a tool, a real program or a glob.

  // The rest is for real programs.
  std::span<const std::string> child_words;     // Of the command's child that acts, if any.
  Surroundings* surroundings = nullptr;         // In place of the view's.
  std::vector<std::string>* reached = nullptr;  // Gets each path as it was resolved.
};

// Whether a symbolic link in the last component is followed.
enum class Follow : bool { kNo, kYes };

struct OpenMode {
  // What to do about a named pipe, whose other end may not be open yet.
  enum class Pipes : std::uint8_t { kAwait, kReturnAtOnce, kRefuse };

  // How much of the content the agent gets to see. An overlay keeps track of that.
  enum class Sight : std::uint8_t {
    kWhole,
    kUnsure,   // It is opened before its turn, which fails with EAGAIN where that would matter.
    kNone,     // It is only counted or summed up.
    kSkimmed,  // As one of all the files of a tree.
  };

  bool read = false;
  bool write = false;
  bool create = false;
  bool truncate = false;
  bool append = false;
  bool exclusive = false;
  std::uint32_t permissions = 0666;  // Of a new file, before the umask.
  bool once = false;  // It is read straight through, so a short read may stand for its end.
  Sight sight = Sight::kWhole;
  Pipes pipes = Pipes::kAwait;
};

inline constexpr OpenMode kOpenRead{.read = true};
inline constexpr OpenMode kOpenReadOnce{.read = true, .once = true};
inline constexpr OpenMode kOpenToSkim{
    .read = true, .once = true, .sight = OpenMode::Sight::kSkimmed};
inline constexpr OpenMode kOpenWrite{.write = true, .create = true, .truncate = true};
inline constexpr OpenMode kOpenAppend{.write = true, .create = true, .append = true};
inline constexpr OpenMode kOpenNew{.write = true, .create = true, .exclusive = true};

struct DirEntry {
  std::string name;
  FileType type;
  std::uint64_t inode = 0;  // If the listing tells it.
};

// What is not set stays as it is.
struct Attributes {
  std::optional<std::uint32_t> mode;
  std::optional<FileTime> accessed;
  std::optional<FileTime> modified;
};

// How much a mount can hold, in bytes. All are 0 if it cannot tell.
struct Space {
  std::string_view type = "store";
  std::uint64_t size = 0;
  std::uint64_t used = 0;
  std::uint64_t available = 0;
};

struct MountSpace {
  std::string path;
  Space space;
};

enum class Permission { kExecute = 1, kWrite = 2, kRead = 4 };

// A session's view of the workspace. Paths are as typed: relative or not, with links and "..".
// Operations behave and fail as the Linux system calls do for an ordinary user who owns every
// file. Thread-safe. Commands use it through Files.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual Expected<FileInfo> Stat(const Caller& caller, std::string_view path, Follow follow) = 0;
  // A directory opens for reading, and its first read fails with EISDIR.
  virtual Expected<StreamPtr> Open(const Caller& caller, std::string_view path, OpenMode mode) = 0;
  // Sorted by the names' bytes, without "." and "..".
  virtual Expected<std::vector<DirEntry>> List(const Caller& caller, std::string_view path) = 0;
  // It admits nothing and never fails: the operations in it do.
  virtual Directory OpenDirectory(const Caller& caller, std::string_view path) = 0;
  virtual Expected<std::string> ReadLink(const Caller& caller, std::string_view path) = 0;
  // Absolute and free of links. Every component must exist.
  virtual Expected<std::string> RealPath(const Caller& caller, std::string_view path) = 0;
  // As access(2). It only looks, so a refusal by a rule is not reported on the line.
  virtual Expected<void> Access(const Caller& caller, std::string_view path, Permission wanted) = 0;
  // Of the mounts that hold files and are not hidden, by path.
  virtual std::vector<MountSpace> ListMounts() = 0;
  // As DirectoryMoves::Follow().
  virtual bool FollowMoves(std::uint64_t& seen, std::string& directory) = 0;

  virtual Expected<void> MakeDirectory(const Caller& caller, std::string_view path,
                                       std::uint32_t mode) = 0;
  virtual Expected<void> MakePipe(const Caller& caller, std::string_view path,
                                  std::uint32_t mode) = 0;
  virtual Expected<void> RemoveFile(const Caller& caller, std::string_view path) = 0;
  virtual Expected<void> RemoveDirectory(const Caller& caller, std::string_view path) = 0;
  // These two fail with EXDEV across mounts.
  virtual Expected<void> Rename(const Caller& caller, std::string_view from,
                                std::string_view to) = 0;
  virtual Expected<void> Link(const Caller& caller, std::string_view from, std::string_view to) = 0;
  virtual Expected<void> Symlink(const Caller& caller, std::string_view target,
                                 std::string_view path) = 0;
  virtual Expected<void> SetAttributes(const Caller& caller, std::string_view path,
                                       const Attributes& attributes, Follow follow) = 0;
};

}  // namespace shunt
