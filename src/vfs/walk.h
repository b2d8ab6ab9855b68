#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "vfs/directory.h"
#include "vfs/files.h"
#include "vfs/listings_ahead.h"
#include "vfs/operands.h"
#include "vfs/statuses_ahead.h"
#include "vfs/trees_ahead.h"

namespace shunt {

// Which symbolic links a walk follows: -P, -H and -L.
enum class FollowLinks : std::uint8_t { kNever, kRoot, kAlways };

// Visits a tree depth first, in the order of the names' bytes, without recursion. It checks the
// budget, and asks for a file's status only where it must.
//
//   for (Walker walk(files, root); walk.Next();) {
//     if (walk.event() == Walker::Event::kFile) Use(walk.path());
//   }
class Walker {
 public:
  enum class Event : std::uint8_t {
    kFile,        // Anything but a directory. That includes a link to follow that leads nowhere.
    kEnter,       // A directory, before it is listed.
    kLeave,       // A directory, after its entries, also if it was pruned.
    kUnreadable,  // In place of kLeave, when the listing failed. See error().
    kError,       // The root or a link cannot be examined. See error().
    kLoop,        // A followed link leads to the directory at loop_start(), which is being walked.
  };

  Walker(Files files, std::string_view root, FollowLinks links = FollowLinks::kNever)
      : files_(files), links_(links), path_(root) {}

  // For a walk that changes no file but the current one: Info() may be from a little before its
  // file's turn, unless that has several names.
  void LookAhead() { looks_ahead_ = true; }

  // The same for a walk that changes nothing: a directory may also be listed a little early.
  void ListAhead() { looks_ahead_ = lists_ahead_ = true; }
  // For one of many such walks.
  void ListAhead(TreesAhead& trees) {
    ListAhead();
    trees_ = &trees;
  }
  // After such a walk has run a command, which may have changed anything.
  void ForgetAhead();

  // For one of many roots, which `operands` then reaches.
  void StartThrough(Operands& operands) { operands_ = &operands; }

  // Moves to the next event. False at the end.
  bool Next();
  // On kEnter: skips the directory's entries.
  void Prune() { pruned_ = true; }
  // On kEnter: visits only these entries of its listing, in this order.
  void VisitOnly(std::vector<std::size_t> indices) { chosen_ = std::move(indices); }
  // On kEnter, for a directory that will not be pruned: false if its listing lacks `name`.
  bool MayHold(std::string_view name);

  // The entries of the current directory.
  Expected<std::vector<DirEntry>> List();
  // On kEnter, once List() has succeeded: the status of one of those. `index` rises from call to
  // call.
  Expected<FileInfo> InfoOfEntry(std::size_t index, Follow follow);

  Event event() const { return event_; }
  // The root as given, then the names below it.
  const std::string& path() const { return path_; }
  // The last component.
  std::string_view name() const;
  // The part of path() below the root. Empty for the root.
  std::string_view relative_path() const;
  // The root's is 0.
  std::size_t depth() const { return levels_.size(); }
  // Of the target, for a link that was followed.
  FileType type() const { return type_; }
  // How to treat path() so as to reach the file that type() and Info() describe.
  Follow follow() const { return follow_; }
  // Whether it is a link that was to be followed, and leads nowhere.
  bool is_dangling() const { return is_dangling_; }
  // Asked for at most once per file; on kLeave it is that of kEnter, if it was asked for then.
  const Expected<FileInfo>& Info();
  // For reading straight through.
  Expected<StreamPtr> Open();
  // The same, but it may only admit the file, and leave the rest to the thread that first reads.
  Expected<StreamPtr> OpenLazily();
  Expected<void> SetMode(std::uint32_t mode);
  const Error& error() const { return error_; }
  std::string_view loop_start() const { return std::string_view(path_).substr(0, loop_length_); }

 private:
  // A directory whose entries are being visited.
  struct Level {
    std::shared_ptr<WalkListing> listing;
    std::size_t next = 0;
    std::size_t path_length = 0;
    Follow follow = Follow::kNo;
    std::optional<Expected<FileInfo>> info;
    std::optional<Directory> held;  // Only the latest few are, however deep the walk is.
    std::optional<std::vector<std::size_t>> chosen;  // Those that are left, the next one last.
  };

  // The directory that lists the current file.
  const Directory& Parent();
  // Of the directory to be entered.
  const Expected<std::shared_ptr<WalkListing>>& Listing();
  Expected<std::shared_ptr<WalkListing>> MakeListing();
  ListingsAhead& listings_ahead() { return trees_ != nullptr ? trees_->listings() : own_listings_; }
  void PlanListings();
  const Expected<FileInfo>* KnownInfo(const Directory& directory, const WalkListing& listing,
                                      std::size_t index);
  Event Advance();
  Event Examine(std::optional<FileType> listed_type, bool follow_link);
  Event Failed(Event event, Error error);
  bool Descend();
  Event Ascend();
  bool ClosesLoop();

  const Files files_;
  const FollowLinks links_;
  Operands* operands_ = nullptr;
  std::string path_;
  std::vector<Level> levels_;
  std::optional<Expected<std::shared_ptr<WalkListing>>> listing_;
  std::optional<Directory> listed_;
  std::optional<std::vector<std::size_t>> chosen_;
  StatusesAhead ahead_;  // Its jobs use the last level, or `listing_`.
  ListingsAhead own_listings_{files_.caller()};
  TreesAhead* trees_ = nullptr;
  std::size_t visited_ = 0;
  std::size_t examined_ = 0;  // So many of those were asked about.
  bool looks_ahead_ = false;
  bool lists_ahead_ = false;
  bool started_ = false;
  bool pruned_ = false;
  bool has_looked_inside_ = false;
  bool is_listed_regular_ = false;
  bool is_dangling_ = false;

  Event event_ = Event::kFile;
  FileType type_ = FileType::kRegular;
  Follow follow_ = Follow::kNo;
  std::optional<Expected<FileInfo>> info_;
  Error error_;
  std::size_t loop_length_ = 0;
};

}  // namespace shunt
