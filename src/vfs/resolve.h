#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vfs/backend.h"
#include "vfs/gate.h"
#include "vfs/mount_table.h"
#include "vfs/surroundings.h"

namespace shunt {

// As on Linux.
inline constexpr std::size_t kLongestName = 255;
inline constexpr std::size_t kLongestPath = 4095;

// What becomes of a symbolic link in the last component.
enum class LastLink : std::uint8_t {
  kFollow,
  kKeepUnlessSlash,  // As lstat(2): a trailing slash follows it.
  kKeep,             // For operations on the directory entry, which judge the slash themselves.
};

// Where a path leads. Its parent is a directory that can be searched.
struct Resolved {
  enum class Ending : std::uint8_t { kName, kDot, kDotDot };

  Backend& backend() const { return *server; }
  std::string_view relative() const { return mount->Relative(path); }
  // A directory that exists only as the way to the system's files.
  bool is_passage() const { return implied && info.is_system; }
  bool is_governed() const { return mount->is_governed && !(exists && is_passage()); }

  std::string path;  // Absolute, normalised and free of links.
  const Mount* mount = nullptr;
  Backend* server = nullptr;  // The mount's backend, or what stands in for it in a burst.
  bool exists = false;
  FileInfo info;         // Of the parent, if the file does not exist.
  bool implied = false;  // `info` is of a passage or a mount point's parent that no backend holds.
  bool trailing_slash = false;
  Ending ending = Ending::kName;
};

// Resolves one path as Linux does. Each run of plain names costs one call to a backend.
// One task uses it, for one operation.
class Resolver {
 public:
  Resolver(const MountTable& mounts, Surroundings* surroundings, Gate* gate, const Caller& caller,
           Client client)
      : mounts_(mounts),
        surroundings_(surroundings),
        gate_(gate),
        caller_(caller),
        client_(client) {}

  Expected<Resolved> Resolve(std::string_view path, LastLink last) &&;

 private:
  std::string_view AppendNames();
  Expected<void> Descend();
  Expected<void> DescendIn(const Mount& mount, std::string_view path);
  void ImplyPinned(std::string_view path);
  Expected<void> TrySystem(const Mount& system, std::string_view path);
  bool PassesHiddenPath() const;
  Expected<void> ExpandLink();
  std::unexpected<Error> Stuck(int code) const;

  const MountTable& mounts_;
  Surroundings* const surroundings_;
  Gate* const gate_;
  const Caller& caller_;
  const Client client_;

  Resolved file_;            // Until the end, the root's path is empty.
  std::size_t reached_ = 0;  // The length of the part of its path that exists.
  std::string_view rest_;    // Not yet appended.
  std::string expanded_;     // Holds `rest_` once a link has been followed.
  int links_ = 0;
};

}  // namespace shunt
