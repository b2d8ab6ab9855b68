#include "vfs/trees_ahead.h"

#include <algorithm>

#include "base/text/path.h"

namespace shunt {

TreesAhead::TreesAhead(const Files& files, std::span<const std::string> roots)
    : files_(files), roots_(roots) {
  constexpr std::size_t kFewRoots = 8;
  if (roots.size() <= kFewRoots) return;
  const std::string_view parent = DirName(roots.front());
  std::vector<DirEntry> names;
  for (const std::string& root : roots) {
    if (DirName(root) != parent || BaseName(root).contains('/') || root.contains('\0')) return;
    // One that is no directory just cannot be entered.
    names.push_back({std::string(BaseName(root)), FileType::kDirectory});
  }
  parent_ = files.file_system().OpenDirectory(files.caller(), parent);
  names_ = std::make_shared<WalkListing>(std::move(names));
}

std::shared_ptr<WalkListing> TreesAhead::Take(std::string_view root,
                                              std::optional<Directory>& held) {
  if (!parent_ || !parent_->is_held()) return nullptr;
  next_ = std::find(roots_.begin() + static_cast<std::ptrdiff_t>(next_), roots_.end(), root) -
          roots_.begin();
  if (next_ == roots_.size()) return nullptr;
  std::shared_ptr<WalkListing> listing = listings_.Take(*parent_, *names_, next_, held);
  listings_.Plan(*parent_, names_, ++next_, /*with_statuses=*/true);
  return listing;
}

}  // namespace shunt
