#include "vfs/trees_ahead.h"

#include <algorithm>

#include "base/text/path.h"

namespace shunt {

TreesAhead::Siblings TreesAhead::SiblingsFrom(std::size_t first) const {
  const std::string_view parent = DirName(roots_[first]);
  std::vector<DirEntry> names;
  for (const std::string& root : roots_.subspan(first)) {
    if (DirName(root) != parent || BaseName(root).contains('/') || root.contains('\0')) break;
    // One that is no directory just cannot be entered.
    names.push_back({std::string(BaseName(root)), FileType::kDirectory});
  }
  Siblings siblings{first, first + std::max<std::size_t>(names.size(), 1)};
  if (names.size() < 2) return siblings;
  Directory opened = files_.file_system().OpenDirectory(files_.caller(), parent);
  if (opened.is_held()) siblings.parent = std::move(opened);
  siblings.names = std::make_shared<WalkListing>(std::move(names));
  return siblings;
}

std::shared_ptr<WalkListing> TreesAhead::Take(std::string_view root,
                                              std::optional<Directory>& held) {
  constexpr std::size_t kFewRoots = 8;
  constexpr std::size_t kMostGroups = 3;
  if (roots_.size() <= kFewRoots) return nullptr;
  next_ = std::find(roots_.begin() + static_cast<std::ptrdiff_t>(next_), roots_.end(), root) -
          roots_.begin();
  if (next_ == roots_.size()) return nullptr;
  while (!groups_.empty() && groups_.front().end <= next_) groups_.pop_front();
  for (std::size_t end = groups_.empty() ? next_ : groups_.back().end;
       groups_.size() < kMostGroups && end < roots_.size(); end = groups_.back().end)
    groups_.push_back(SiblingsFrom(end));
  const Siblings& own = groups_.front();
  std::shared_ptr<WalkListing> listing =
      own.parent ? listings_.Take(*own.parent, *own.names, next_ - own.first, held) : nullptr;
  ++next_;
  for (const auto& [first, end, parent, names] : groups_) {
    if (parent)
      listings_.Plan(*parent, names, std::max(next_, first) - first, /*with_statuses=*/true);
  }
  return listing;
}

}  // namespace shunt
