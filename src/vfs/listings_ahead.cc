#include "vfs/listings_ahead.h"

#include <algorithm>
#include <utility>

#include "base/tasks/charge.h"

namespace shunt {
namespace {

// Efforts are counted in listed entries, each of which takes about a quarter of a microsecond.
constexpr std::size_t kEffortOfDirectory = 24;
constexpr std::size_t kEffortOfStatus = 6;
constexpr std::size_t kEffortBeforeSharing = 512;
constexpr std::size_t kEffortPerTree = 400;

constexpr std::size_t kTreesPerJob = 4;
constexpr std::size_t kJobsPerWorker = 3;
constexpr std::size_t kDeepest = 6;
constexpr std::size_t kMostEntriesAhead = 256;
constexpr std::size_t kMostEntries = 20'000;
// Those of a larger directory are shared out when the walk is in it.
constexpr std::size_t kMostStatuses = 256;
constexpr std::chrono::milliseconds kLongestKept{100};

// Lists a directory and a few below it.
struct Scout {
  std::shared_ptr<WalkListing> List(const Directory& parent, std::string_view name,
                                    std::size_t depth) {
    std::optional<Directory> directory;
    std::optional entries = parent.EnterEarly(caller, name, kMostEntries, directory);
    if (!entries) return nullptr;
    auto listing = std::make_shared<WalkListing>(*std::move(entries));
    listing->fresh_until = fresh_until;
    const std::size_t size = listing->entries.size();
    ++listed;
    effort += kEffortOfDirectory + size;
    if (with_statuses && size <= kMostStatuses) {
      effort += size * kEffortOfStatus;
      listing->charge.Add(size * sizeof(Expected<FileInfo>));
      listing->statuses.reserve(size);
      for (const DirEntry& entry : listing->entries)
        listing->statuses.push_back(directory->handle()->Stat(entry.name));
    }
    for (std::size_t i = 0; i < size && effort < kEffortPerTree && depth < kDeepest; ++i) {
      if (listing->entries[i].type != FileType::kDirectory) continue;
      listing->inner.resize(size);
      listing->inner[i] = List(*directory, listing->entries[i].name, depth + 1);
      listing->planned = listing->arrived = i + 1;
    }
    return listing;
  }

  const Caller& caller;
  const bool with_statuses;
  const Deadline fresh_until = After(kLongestKept);
  std::size_t effort = 0;
  std::size_t listed = 0;
};

}  // namespace

WalkListing::WalkListing(std::vector<DirEntry> listed) : entries(std::move(listed)) {
  std::size_t bytes = entries.capacity() * (sizeof(DirEntry) + sizeof inner.front());
  for (const DirEntry& entry : entries) bytes += entry.name.size();
  charge.Set(bytes);
}

void ListingsAhead::NoteEntered(const WalkListing& listing) {
  ++entered_;
  effort_ += kEffortOfDirectory + listing.entries.size();
}

bool ListingsAhead::WantsMore() const {
  constexpr std::size_t kAlwaysSpared = 128;
  return effort_ >= kEffortBeforeSharing && jobs_ < kJobsPerWorker * WorkQueue::Workers() &&
         unused_ < kAlwaysSpared + entered_ / 4;
}

void ListingsAhead::Plan(const Directory& directory, const std::shared_ptr<WalkListing>& listing,
                         std::size_t next, bool with_statuses) {
  const std::vector<DirEntry>& entries = listing->entries;
  std::size_t& planned = listing->planned;
  planned = std::max(planned, next);
  while (planned < std::min(entries.size(), next + kMostEntriesAhead) && WantsMore()) {
    std::vector<std::size_t> trees;
    for (; planned < entries.size() && trees.size() < kTreesPerJob; ++planned) {
      if (entries[planned].type == FileType::kDirectory) trees.push_back(planned);
    }
    if (trees.empty() || !directory.handle()->is_worth_sharing() || !WorkQueue::IsWorthwhile() ||
        !HasSpareDescriptors())
      return;
    if (!queue_) queue_.emplace();
    ++jobs_;
    queue_->Add([this, directory, listing, with_statuses, end = planned,
                 trees = std::move(trees)]() -> WorkQueue::Sequel {
      Scout scout{caller_, with_statuses};
      std::vector<std::pair<std::size_t, std::shared_ptr<WalkListing>>> found;
      for (const std::size_t index : trees) {
        scout.effort = 0;
        found.emplace_back(index, scout.List(directory, listing->entries[index].name, 0));
      }
      return [this, listing, end, listed = scout.listed, found = std::move(found)]() mutable {
        --jobs_;
        unused_ += listed;
        listing->inner.resize(listing->entries.size());
        for (auto& [index, inner] : found) listing->inner[index] = std::move(inner);
        listing->arrived = end;
      };
    });
  }
}

std::shared_ptr<WalkListing> ListingsAhead::Take(const Directory& directory, WalkListing& listing,
                                                 std::size_t index,
                                                 std::optional<Directory>& held) {
  while (listing.arrived <= index && index < listing.planned && jobs_ > 0) queue_->FinishOldest();
  if (listing.inner.empty()) return nullptr;
  std::shared_ptr<WalkListing> inner = std::move(listing.inner[index]);
  if (inner == nullptr || Clock::now() > inner->fresh_until || !directory.IsInPlace())
    return nullptr;
  --unused_;
  // One more step in each of so many paths costs as much as entering.
  constexpr std::size_t kFew = 12;
  held =
      directory.EnterLazily(caller_, listing.entries[index].name,
                            inner->entries.size() <= kFew ? Listed::kWithFew : Listed::kWithMany);
  return held ? inner : nullptr;
}

void ListingsAhead::Drop() {
  queue_.reset();
  unused_ += std::exchange(jobs_, 0) * kTreesPerJob;
}

}  // namespace shunt
