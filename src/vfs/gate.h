#pragma once

#include <cerrno>
#include <cstdint>
#include <string_view>

#include "base/result.h"
#include "vfs/file_system.h"

namespace shunt {

enum class FileOp : std::uint8_t {
  kStat,
  kRead,
  kList,
  kReadLink,
  // The rest change something.
  kWrite,
  kMakeDirectory,
  kRemoveFile,
  kRemoveDirectory,
  kRenameFrom,
  kRenameTo,
  kLinkFrom,
  kLinkTo,
  kSymlink,
  kSetAttributes,
};

// A refusal after which a real program would do harm. The sandbox kills it.
inline constexpr int kMustNotGoOn = ENOTRECOVERABLE;

constexpr bool Changes(FileOp op) { return op >= FileOp::kWrite; }

// Judges a view's operations. Paths are absolute and free of links, and no lock is held during a
// call. Thread-safe.
class Gate {
 public:
  // Whether the path must seem not to exist. While hides_paths() is true, it is asked about every
  // component that resolution passes through, links included, and about every entry of a listing.
  virtual bool Hides(std::string_view path) = 0;
  virtual bool hides_paths() const = 0;

  // Asked after resolution and before the operation, which then acts on exactly this path, and
  // also when the last component does not exist. `probing` marks FileSystem::Access().
  virtual Expected<void> Admit(const Caller& caller, FileOp op, std::string_view path,
                               bool probing) = 0;

  // Asked last before a directory is renamed, for the sake of what lies in it.
  virtual Expected<void> AdmitMove(const Caller& /*caller*/, std::string_view /*from*/,
                                   std::string_view /*to*/) {
    return {};
  }

  // Whether a read or a listing is sure to be admitted. It asks nobody, and notes nothing.
  virtual bool WouldAdmitRead(const Caller& /*caller*/, std::string_view /*path*/) { return false; }

  // Asked last before a file is opened only to be read. A stream stands in for the file.
  virtual StreamPtr Substitute(const Caller& /*caller*/, std::string_view /*path*/) {
    return nullptr;
  }
  // Told of an operation that Changes() something, once it has succeeded.
  virtual void Changed(FileOp op, std::string_view path) = 0;

 protected:
  ~Gate() = default;
};

}  // namespace shunt
