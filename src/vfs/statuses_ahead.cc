#include "vfs/statuses_ahead.h"

#include <algorithm>
#include <utility>

namespace shunt {
namespace {

constexpr std::size_t kJobSize = 12;
constexpr std::size_t kFurthest = 6 * kJobSize;
constexpr std::size_t kAskedBeforeSharing = 32;

}  // namespace

const Expected<FileInfo>* StatusesAhead::At(BackendDirectory& directory,
                                            std::span<const DirEntry> entries, std::size_t index) {
  const bool has_skipped = index > std::exchange(last_asked_, index) + 2;
  asked_in_a_row_ = has_skipped ? 0 : asked_in_a_row_ + 1;
  if (index >= planned_) {
    Drop();
    if (asked_in_a_row_ < kAskedBeforeSharing || entries.size() - index < 2 * kJobSize ||
        !directory.is_worth_sharing() || !WorkQueue::IsWorthwhile())
      return nullptr;
    if (!queue_) queue_.emplace();
    first_ = planned_ = index;
  } else if (index - first_ >= kFurthest && index - first_ <= known_.size()) {
    known_.erase(known_.begin(), known_.begin() + static_cast<std::ptrdiff_t>(index - first_));
    first_ = index;
  }
  // The entries after a directory would be dropped.
  const auto is_directory = [](const DirEntry& entry) {
    return entry.type == FileType::kDirectory;
  };
  while (planned_ < std::min(entries.size(), index + kFurthest) &&
         (planned_ == index || !is_directory(entries[planned_ - 1]))) {
    std::span<const DirEntry> some = entries.subspan(planned_);
    some = some.first(std::min(some.size(), kJobSize));
    const auto files =
        static_cast<std::size_t>(std::ranges::find_if(some, is_directory) - some.begin());
    some = some.first(std::min(some.size(), files + 1));
    planned_ += some.size();
    queue_->Add([this, &directory, some]() -> WorkQueue::Sequel {
      std::vector<Expected<FileInfo>> found;
      found.reserve(some.size());
      for (const DirEntry& entry : some) found.push_back(directory.Stat(entry.name));
      return [this, found = std::move(found)] {
        known_.insert(known_.end(), found.begin(), found.end());
      };
    });
  }
  while (first_ + known_.size() <= index) queue_->FinishOldest();
  return &known_[index - first_];
}

void StatusesAhead::Drop() {
  if (queue_) queue_->Finish();
  known_.clear();
  first_ = planned_ = 0;
}

}  // namespace shunt
