#pragma once

#include <cerrno>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/error.h"

namespace [[gnu::visibility("default")]] shunt {

struct FileStatus {
  enum class Kind { kFile, kDirectory, kOther };

  Kind kind = Kind::kFile;
  std::uint64_t size = 0;
  std::uint32_t mode = 0;  // Permission bits.
  double modified = 0;     // Seconds since the Unix epoch.
};

struct DirectoryEntry {
  std::string name;
  FileStatus status;  // Of a link's target. A link that leads nowhere is of kOther.
  bool is_link = false;
};

// Which files below a path are meant, and which of the results. It follows no link below the path,
// and never enters a .git.
struct FileQuery {
  std::string glob;      // As in .gitignore, with {a,b}: without a slash, a name at any depth.
  bool ignored = false;  // Also take what .gitignore and its kin name.
  std::size_t offset = 0;
  std::size_t limit = SIZE_MAX;
};

struct TextQuery {
  std::string pattern;  // As for rg.
  bool fixed = false;
  bool ignore_case = false;
  bool first_only = false;  // Of each file.
  std::size_t context = 0;
};

struct FoundPath {
  std::string path;  // It starts with the path that was searched.
  bool is_directory = false;
};

struct FoundText {
  std::string path;
  std::uint64_t line = 0;  // From 1.
  std::string text;        // Without its end.
  bool is_match = true;    // Else it is context.
};

template <typename Item>
struct Page {
  std::vector<Item> items;
  bool has_more = false;
  std::size_t unreadable = 0;  // Files and directories that could not be read.
};

// A session's files. Every call is admitted as a command's would be, and a relative path starts at
// the session's directory.
class FileAccess {
 public:
  virtual ~FileAccess() = default;

  virtual Expected<std::string> Read(std::string_view path) = 0;
  virtual Expected<void> Write(std::string_view path, std::string_view bytes) = 0;
  virtual Expected<FileStatus> Stat(std::string_view path) = 0;
  // Sorted names.
  virtual Expected<std::vector<std::string>> List(std::string_view path) = 0;
  // With every missing parent.
  virtual Expected<void> MakeDirectory(std::string_view path) = 0;
  // A file or an empty directory.
  virtual Expected<void> Remove(std::string_view path) = 0;
  virtual Expected<void> RemoveTree(std::string_view path) = 0;
  // As rename(2), so it fails with EXDEV between mounts.
  virtual Expected<void> Rename(std::string_view from, std::string_view to) = 0;
  // Absolute and free of links. Its end need not exist.
  virtual Expected<std::string> RealPath(std::string_view path) = 0;
  // As List(), with what Stat() says of each.
  virtual Expected<std::vector<DirectoryEntry>> Scan(std::string_view path) = 0;
  // Both go depth first, in the order of the names. Search() leaves out binary files.
  virtual Expected<Page<FoundPath>> Glob(std::string_view path, const FileQuery& query) = 0;
  virtual Expected<Page<FoundText>> Search(std::string_view path, const TextQuery& text,
                                           const FileQuery& query) = 0;

  // The calls that `steps` makes count as one run of a command with these words. An ask shows the
  // words, and its approval covers every step.
  virtual void AsCommand(std::vector<std::string> /*words*/,
                         const std::function<void(FileAccess&)>& steps) {
    steps(*this);
  }
};

// The files of a mount of your own: see MountConfig::implementation. A path starts at the mount, as
// "/a/b", and holds no "." or "..". Calls come from many threads at once, and may block or throw.
// An error's code is an errno value; with an empty message, commands print that code's usual text.
class FileStore {
 public:
  virtual ~FileStore() = default;

  virtual Expected<std::string> Read(std::string_view path) = 0;
  // ENOENT if there is no such file. The mode is not used.
  virtual Expected<FileStatus> Stat(std::string_view path) = 0;
  // The names in a directory, in any order.
  virtual Expected<std::vector<std::string>> List(std::string_view path) = 0;

  // These two are optional: ENOSYS means that List() with Stat(), or Read(), serves instead.
  virtual Expected<std::vector<DirectoryEntry>> Scan(std::string_view /*path*/) {
    return std::unexpected(Error{{}, ENOSYS});
  }
  // The range lies within the size that the file was said to have.
  virtual Expected<std::string> ReadRange(std::string_view /*path*/, std::uint64_t /*offset*/,
                                          std::size_t /*size*/) {
    return std::unexpected(Error{{}, ENOSYS});
  }

  // Creates or replaces a whole file, in a directory that exists.
  virtual Expected<void> Write(std::string_view /*path*/, std::string_view /*bytes*/) {
    return std::unexpected(Error{{}, EROFS});
  }
  // In a directory that exists.
  virtual Expected<void> MakeDirectory(std::string_view /*path*/) {
    return std::unexpected(Error{{}, EROFS});
  }
  // A file or an empty directory.
  virtual Expected<void> Remove(std::string_view /*path*/) {
    return std::unexpected(Error{{}, EROFS});
  }
};

}  // namespace shunt
