#pragma once

#include <cerrno>
#include <cstdint>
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
