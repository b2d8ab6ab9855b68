#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/tasks/budget.h"
#include "base/tasks/clock.h"
#include "base/tasks/work_queue.h"
#include "vfs/directory.h"

namespace shunt {

// The entries of a directory that a walk is in or will come to, and what is known of them ahead.
struct WalkListing {
  explicit WalkListing(std::vector<DirEntry> listed);

  const std::vector<DirEntry> entries;
  // Each of these is empty, or has an element for each entry. None has been admitted.
  std::vector<Expected<FileInfo>> statuses;
  std::vector<std::shared_ptr<WalkListing>> inner;

  std::size_t planned = 0;  // The first entry that has no job yet.
  std::size_t arrived = 0;  // The first whose job is not finished.
  Deadline fresh_until;
  MemoryCharge charge;
};

// Has other cores list the directories that a walk will come to, if the rules are sure to admit
// that. It stops once the walk has left out many of them. One task uses it.
class ListingsAhead {
 public:
  explicit ListingsAhead(const Caller& caller) : caller_(caller) {}

  // For each directory that the walk enters.
  void NoteEntered(const WalkListing& listing);
  bool WantsMore() const;
  // Starts on the next directories of `listing`, from the entry `next` on.
  void Plan(const Directory& directory, const std::shared_ptr<WalkListing>& listing,
            std::size_t next, bool with_statuses);
  // The listing of that entry, which it also gives as `held`. Null unless it has been made ahead,
  // and lately. It is not admitted yet.
  std::shared_ptr<WalkListing> Take(const Directory& directory, WalkListing& listing,
                                    std::size_t index, std::optional<Directory>& held);
  // Drops the jobs. The caller must drop what they have brought.
  void Drop();

 private:
  const Caller& caller_;
  std::size_t effort_ = 0;  // That the walk has been so far.
  std::size_t entered_ = 0;
  std::size_t unused_ = 0;  // Of the listings that jobs have brought.
  std::size_t jobs_ = 0;
  std::optional<WorkQueue> queue_;
};

}  // namespace shunt
