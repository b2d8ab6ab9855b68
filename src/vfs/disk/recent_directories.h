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

// The directories of the host that one task has just reached, held open so that the next name
// in one of them costs one step. It lets go of them when any workspace moves, removes or closes a
// directory, and every 2 ms, for what the host does.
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
  // After an operation, on any disk mount, that may alter where a path leads.
  static void NoteChange();
  // The next NoteChange() is this task's, and bears only on `path` and what lies below it.
  void NoteOwnChange(std::string_view path);

 private:
  std::shared_ptr<const Held> Hold(int parent, std::string_view name, std::string_view path);

  const int root_;
  std::uint64_t changes_seen_ = 0;
  Deadline held_until_;
  bool may_hold_ = false;
  std::vector<std::shared_ptr<const Held>> held_;  // The latest used is last.
};

}  // namespace shunt
