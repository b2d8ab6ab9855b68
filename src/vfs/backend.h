#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "vfs/file_system.h"

namespace shunt {

class NamedPipe;

// The text of a session's /.bash_history. Thread-safe.
class HistorySource {
 public:
  virtual std::string HistoryText() const = 0;

 protected:
  ~HistorySource() = default;
};

// Who looks. The content of a few files depends on that.
struct Client {
  const Descriptors* fds = nullptr;
  const HistorySource* history = nullptr;
  // Whether this other file of the mount may be fetched before it is asked for. Null means no.
  const std::function<bool(std::string_view)>* may_read_ahead = nullptr;
};

// How far a path leads.
struct Reached {
  std::size_t length = 0;   // Of the leading components that exist. 0 is the mount's root.
  FileInfo info;            // Of the last of them.
  bool is_passage = false;  // It only leads to the system's files, so the workspace may make it.
};

constexpr bool Permits(const FileInfo& info, Permission wanted) {
  return (info.mode & (static_cast<std::uint32_t>(wanted) << 6)) != 0;
}

// A directory that a backend holds open. One task uses it, and the backend must outlive it.
class BackendDirectory {
 public:
  virtual ~BackendDirectory() = default;

  // A link is not followed.
  virtual Expected<FileInfo> Stat(std::string_view name) = 0;
  // It fails unless that is a regular file which Permits() reading.
  virtual Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) = 0;
  // Whether those two and Enter() take a system call, and may run in several threads at once. If
  // so, the last two also take a path through directories that the caller has checked.
  virtual bool is_worth_sharing() const { return false; }
  virtual bool can_set_attributes() const { return false; }
  // Of a regular file. It fails if this directory has been moved.
  virtual Expected<void> SetAttributes(std::string_view /*name*/,
                                       const Attributes& /*attributes*/) {
    return Fail(ENOSYS);
  }
  // Holds a directory in this one, if that Permits() reading and searching. Null, as by default, if
  // only the whole path can tell.
  virtual std::unique_ptr<BackendDirectory> Enter(std::string_view /*name*/) { return nullptr; }
  // Once, for what Enter() has returned. It fails with E2BIG if there are far more than `most`.
  virtual Expected<std::vector<DirEntry>> List(std::size_t /*most*/) { return Fail(ENOSYS); }
  // Whether the path that it was opened by still leads to it, as far as a PathLease tells.
  virtual bool IsInPlace() = 0;
};

// The files of one mount. A path is relative to the mount, as "a/b", and empty for its root, which
// may be a single file. It holds no "." or "..". A backend never follows a symbolic link: if one
// has appeared in a path since the view resolved it, the operation fails with ELOOP.
//
// The view applies permission bits, the umask and the mount's mode. Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  // Descends until the path ends, the next name is missing, or it stands on anything but a
  // directory that Permits() a search. None of those is an error.
  virtual Expected<Reached> Lookup(const Client& client, std::string_view path) = 0;
  // Whether the directory that holds `path` Permits() writing.
  virtual Expected<bool> IsParentWritable(std::string_view path);
  // For a path where Lookup() found a regular file or nothing. `mode.permissions` is final.
  virtual Expected<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) = 0;
  // Sorted by the names' bytes. By default, ENOTDIR.
  virtual Expected<std::vector<DirEntry>> List(const Client& client, std::string_view path);
  // For a path where Lookup() found a directory. Null, as by default, if it cannot be held.
  virtual std::unique_ptr<BackendDirectory> OpenDirectory(std::string_view /*path*/) {
    return nullptr;
  }
  // By default, EINVAL.
  virtual Expected<std::string> ReadLink(std::string_view path);
  // For a path where Lookup() found a named pipe. By default, ENXIO.
  virtual Expected<std::shared_ptr<NamedPipe>> FindPipe(std::string_view path);
  virtual Space Measure() { return {}; }
  // The same files for one task's many operations, between which it may hold directories open.
  // Null, as by default, if that gains nothing. This backend must outlive it.
  virtual std::unique_ptr<Backend> ForBurst() { return nullptr; }

  // By default, EPERM.
  virtual Expected<void> MakePipe(std::string_view path, std::uint32_t mode);
  // By default, these fail with EROFS.
  virtual Expected<void> MakeDirectory(std::string_view path, std::uint32_t mode);
  virtual Expected<void> RemoveFile(std::string_view path);
  virtual Expected<void> RemoveDirectory(std::string_view path);
  virtual Expected<void> Rename(std::string_view from, std::string_view to);
  virtual Expected<void> Link(std::string_view from, std::string_view to);
  virtual Expected<void> Symlink(std::string_view target, std::string_view path);
  // Only times are ever set on a link.
  virtual Expected<void> SetAttributes(std::string_view path, const Attributes& attributes);

  // Whether Open() takes files of any type, whatever their bits and the mount's mode.
  virtual bool serves_devices() const { return false; }
};

using BackendPtr = std::shared_ptr<Backend>;

}  // namespace shunt
