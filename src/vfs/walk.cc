#include "vfs/walk.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text/path.h"
#include "vfs/lazy_file.h"

namespace shunt {
namespace {

constexpr std::size_t kMostHeld = 3;

}  // namespace

bool Walker::Next() {
  CheckBudget();
  if (!std::exchange(started_, true)) {
    event_ = Examine(std::nullopt, links_ != FollowLinks::kNever);
    return true;
  }
  if (event_ == Event::kEnter) {
    if (std::exchange(has_looked_inside_, false)) ahead_.Drop();
    if (std::exchange(pruned_, false)) {
      event_ = Event::kLeave;
      return true;
    }
    if (!Descend()) {
      event_ = Event::kUnreadable;
      return true;
    }
  }
  if (levels_.empty()) return false;
  event_ = Advance();
  return true;
}

std::string_view Walker::name() const { return BaseName(path_); }

std::string_view Walker::relative_path() const {
  if (levels_.empty()) return {};
  const std::string_view below = std::string_view(path_).substr(levels_.front().path_length);
  return below.substr(below.starts_with('/') ? 1 : 0);
}

const Expected<FileInfo>& Walker::Info() {
  if (info_) return *info_;
  if (levels_.empty()) {
    return info_.emplace(operands_ != nullptr ? operands_->Stat(path_, follow_)
                                              : files_.Stat(path_, follow_));
  }
  const Directory& parent = Parent();
  const Level& level = levels_.back();
  const Expected<FileInfo>* known = KnownInfo(parent, *level.listing, level.next - 1);
  if (!lists_ahead_ && known != nullptr && *known && (*known)->is_regular() && (*known)->links > 1)
    known = nullptr;
  return info_.emplace(parent.Stat(files_.caller(), name(), follow_, known));
}

const Expected<FileInfo>* Walker::KnownInfo(const Directory& directory, const WalkListing& listing,
                                            std::size_t index) {
  ++examined_;
  if (!listing.statuses.empty()) return &listing.statuses[index];
  return looks_ahead_ && directory.is_held()
             ? ahead_.At(*directory.handle(), listing.entries, index)
             : nullptr;
}

Expected<FileInfo> Walker::InfoOfEntry(std::size_t index, Follow follow) {
  if (!std::exchange(has_looked_inside_, true)) ahead_.Drop();
  const WalkListing& listing = **Listing();
  if (!listed_) listed_ = files_.file_system().OpenDirectory(files_.caller(), path_);
  return listed_->Stat(files_.caller(), listing.entries[index].name, follow,
                       KnownInfo(*listed_, listing, index));
}

Expected<StreamPtr> Walker::Open() {
  return is_listed_regular_ ? Parent().OpenToRead(files_.caller(), name(), kOpenToSkim)
                            : files_.Open(path_, kOpenToSkim);
}

Expected<StreamPtr> Walker::OpenLazily() {
  if (!is_listed_regular_ || !Parent().is_held() || !Parent().handle()->is_worth_sharing())
    return Open();
  return Parent().OpenToRead(
      files_.caller(), name(), kOpenToSkim,
      shunt::OpenLazily(Parent().handle(), std::string(name()), kOpenToSkim));
}

Expected<std::vector<DirEntry>> Walker::List() {
  if (event_ != Event::kEnter || !looks_ahead_) return files_.List(path_);
  return SHUNT_TRY(Listing())->entries;
}

void Walker::ForgetAhead() {
  ahead_.Drop();
  listings_ahead().Drop();
  listing_.reset();
  listed_.reset();
  for (const Level& level : levels_) {
    level.listing->statuses.clear();
    level.listing->inner.clear();
    level.listing->planned = level.listing->arrived = 0;
  }
}

Expected<void> Walker::SetMode(std::uint32_t mode) {
  if (levels_.empty() && operands_ != nullptr)
    return operands_->SetAttributes(path_, {.mode = mode}, Follow::kYes);
  return is_listed_regular_ ? Parent().SetAttributes(files_.caller(), name(), {.mode = mode})
                            : files_.SetAttributes(path_, {.mode = mode});
}

const Directory& Walker::Parent() {
  Level& level = levels_.back();
  if (!level.held) {
    level.held = files_.file_system().OpenDirectory(
        files_.caller(), std::string_view(path_).substr(0, level.path_length));
  }
  return *level.held;
}

const Expected<std::shared_ptr<WalkListing>>& Walker::Listing() {
  if (!listing_) listing_ = MakeListing();
  return *listing_;
}

Expected<std::shared_ptr<WalkListing>> Walker::MakeListing() {
  std::shared_ptr<WalkListing> early;
  if (!levels_.empty()) {
    const Level& level = levels_.back();
    early = listings_ahead().Take(Parent(), *level.listing, level.next - 1, listed_);
  } else if (trees_ != nullptr) {
    early = trees_->Take(path_, listed_);
  }
  if (early != nullptr) {
    SHUNT_TRY(listed_->AdmitListing(files_.caller()));
    return early;
  }
  std::optional<Expected<std::vector<DirEntry>>> entries;
  if (!levels_.empty()) entries = Parent().Enter(files_.caller(), name(), listed_);
  return std::make_shared<WalkListing>(
      SHUNT_TRY(entries ? *std::move(entries) : files_.List(path_)));
}

// The deepest level's entries come first.
void Walker::PlanListings() {
  for (const Level& level : levels_ | std::views::reverse | std::views::take(kMostHeld)) {
    if (!listings_ahead().WantsMore()) return;
    if (&level == &levels_.back() &&
        std::ranges::count(level.listing->entries, FileType::kDirectory, &DirEntry::type) > 0)
      Parent();
    if (level.held && level.held->is_held())
      listings_ahead().Plan(*level.held, level.listing, level.next, examined_ > visited_ / 2);
  }
}

Walker::Event Walker::Advance() {
  Level& level = levels_.back();
  path_.resize(level.path_length);
  if (level.chosen ? level.chosen->empty() : level.next == level.listing->entries.size())
    return Ascend();
  if (level.chosen) {
    level.next = level.chosen->back();
    level.chosen->pop_back();
  }
  const DirEntry& entry = level.listing->entries[level.next++];
  ++visited_;
  if (!path_.ends_with('/')) path_ += '/';
  path_ += entry.name;
  return Examine(entry.type, links_ == FollowLinks::kAlways);
}

Walker::Event Walker::Examine(std::optional<FileType> listed_type, bool follow_link) {
  info_.reset();
  listing_.reset();
  listed_.reset();
  chosen_.reset();
  pruned_ = is_dangling_ = false;
  is_listed_regular_ = listed_type == FileType::kRegular;
  follow_ = follow_link ? Follow::kYes : Follow::kNo;
  type_ = listed_type.value_or(FileType::kRegular);
  // Only followed links can close a loop, so only then must a directory be identified.
  if (!listed_type ||
      (follow_link && (type_ == FileType::kSymlink || type_ == FileType::kDirectory))) {
    if (!Info()) {
      Error error = Info().error();
      if (!follow_link || error.code != ENOENT) return Failed(Event::kError, std::move(error));
      follow_ = Follow::kNo;
      is_dangling_ = true;
      info_.reset();
      if (!Info()) return Failed(Event::kError, std::move(error));
    }
    type_ = Info()->type;
  }
  if (type_ != FileType::kDirectory) return Event::kFile;
  return follow_link && ClosesLoop() ? Failed(Event::kLoop, {.code = ELOOP}) : Event::kEnter;
}

Walker::Event Walker::Failed(Event event, Error error) {
  error_ = std::move(error);
  return event;
}

bool Walker::ClosesLoop() {
  for (const Level& level : levels_) {
    if ((*level.info)->IsSameFile(*Info())) {
      loop_length_ = level.path_length;
      return true;
    }
  }
  return false;
}

bool Walker::MayHold(std::string_view name) {
  return !Listing() || std::ranges::binary_search((*Listing())->entries, name, {}, &DirEntry::name);
}

bool Walker::Descend() {
  if (!Listing()) {
    error_ = Listing().error();
    return false;
  }
  ahead_.Drop();
  if (levels_.size() >= kMostHeld) levels_[levels_.size() - kMostHeld].held.reset();
  if (chosen_) std::ranges::reverse(*chosen_);
  levels_.push_back({**std::exchange(listing_, std::nullopt), 0, path_.size(), follow_,
                     std::move(info_), std::exchange(listed_, std::nullopt),
                     std::exchange(chosen_, std::nullopt)});
  if (lists_ahead_) {
    listings_ahead().NoteEntered(*levels_.back().listing);
    PlanListings();
  }
  return true;
}

Walker::Event Walker::Ascend() {
  ahead_.Drop();
  type_ = FileType::kDirectory;
  follow_ = levels_.back().follow;
  info_ = std::move(levels_.back().info);
  levels_.pop_back();
  if (!levels_.empty() && levels_.back().held && !levels_.back().held->IsInPlace())
    levels_.back().held.reset();
  is_listed_regular_ = is_dangling_ = false;
  return Event::kLeave;
}

}  // namespace shunt
