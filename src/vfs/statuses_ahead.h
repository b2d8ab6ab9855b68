#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/tasks/work_queue.h"
#include "vfs/backend.h"

namespace shunt {

// Has other cores look at the next entries of a directory, for a walk that asks about most of them.
// Nothing is admitted here, so Directory::Stat() must pass each answer on. One task uses it.
class StatusesAhead {
 public:
  // Null if it is not worth it. `index` rises from call to call, until Drop().
  const Expected<FileInfo>* At(BackendDirectory& directory, std::span<const DirEntry> entries,
                               std::size_t index);
  // Before the walk moves to another directory.
  void Drop();

 private:
  std::size_t asked_in_a_row_ = 0;
  std::size_t last_asked_ = 0;
  std::size_t first_ = 0;    // The entry that `known_` starts with.
  std::size_t planned_ = 0;  // The first that has no job yet.
  std::vector<Expected<FileInfo>> known_;
  std::optional<WorkQueue> queue_;
};

}  // namespace shunt
