#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/file_info.h"
#include "base/io/unique_fd.h"
#include "base/tasks/charge.h"
#include "base/tasks/clock.h"

namespace shunt {

// How long one task may rely on where a path has led: until any workspace moves, removes or closes
// a directory, and for 2 ms at most, for what the host does.
class PathLease {
 public:
  // False if the last one still holds.
  bool Renew();
  // After an operation, on any disk mount, that may alter where a path leads.
  static void NoteChange();
  // The next NoteChange() does not end it.
  void ExcuseOneChange() { ++changes_seen_; }

 private:
  std::uint64_t changes_seen_ = 0;
  Deadline held_until_;
};

// The directories of the host that one task has just reached, held open for one lease so that the
// next name in one of them costs one step.
class RecentDirectories {
 public:
  struct Held {
    std::string path;
    UniqueFd fd;
    FileInfo info;
    Charge descriptor{Resource::kDescriptors, 1};
  };

  explicit RecentDirectories(int root) : root_(root) {}

  // Null unless `path` and all above it are directories that may be searched.
  std::shared_ptr<const Held> Reach(std::string_view path);
  // The same, but if a name on the way is missing, it gives the directory that lacks it.
  std::shared_ptr<const Held> Approach(std::string_view path);
  // Like Reach(), but in one step, so only the host's own rules apply to those above `path`.
  std::shared_ptr<const Held> Jump(std::string_view path);
  // The next PathLease::NoteChange() is this task's, and bears only on `path` and what lies below
  // it.
  void NoteOwnChange(std::string_view path);

 private:
  bool MayHold();
  Expected<std::shared_ptr<const Held>> Hold(int parent, std::string_view name,
                                             std::string_view path);

  const int root_;
  PathLease lease_;
  bool may_hold_ = false;
  std::vector<std::shared_ptr<const Held>> held_;  // The latest used is last.
};

}  // namespace shunt
