#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "vfs/ram/ram_tree.h"

namespace shunt {

// Keeps a second version of a RAM tree, without the changes of the lines that still run. That
// version is what a state file gets, so a crash leaves no half of a line behind.
//
// A change belongs to the line of the current task. It is taken over once that line has finished,
// together with whatever it was built on: earlier changes to the same file or name, and to the
// directories on its path. The tree's owner calls this under its own lock.
class UnfinishedChanges {
 public:
  using Inodes = CowMap<InodeNumber, Inode>;

  // `live` outlives this, and now equals `start`.
  UnfinishedChanges(const Inodes& live, RamTree start) : live_(live), finished_(std::move(start)) {}

  // The inode's data or attributes change.
  void NoteInode(InodeNumber number) { Claim({number, {}}); }
  // The same, for writes that may be those of another line which has noted the inode already.
  void NoteInodeIfNew(InodeNumber number);
  // The last name of `path`, in `parent`, starts or ceases to lead to `child`.
  void NoteEntry(std::string_view path, InodeNumber parent, InodeNumber child);
  // The line builds on `path` being what it is now.
  void RelyOn(std::string_view path);

  // `now` is the whole tree. The current task's own line counts as finished.
  RamTree Finished(const RamTree& now);

 private:
  // A name in a directory, or with no name the inode itself.
  using Part = std::pair<InodeNumber, std::string>;
  struct Change {
    std::vector<std::weak_ptr<const Budget>> lines;
    std::set<Part> needs;
  };

  Change& Claim(const Part& part);
  std::vector<Part> ChangedAlong(std::string_view path) const;
  std::set<Part> FindDue(const RamTree& now) const;
  void CopyInode(InodeNumber number, const Inode& inode);
  void CopyEntry(const Part& part, const RamTree& now);
  void ForgetPassingParts();

  const Inodes& live_;
  RamTree finished_;
  std::map<Part, Change> changes_;
  std::size_t size_after_forgetting_ = 0;
};

}  // namespace shunt
