#include "vfs/store/status_cache.h"

#include "base/tasks/task.h"

namespace shunt::store {
namespace {

// Enough for one command to look at a path and then open it.
constexpr std::chrono::milliseconds kMoment{20};
constexpr std::chrono::seconds kWhile{10};
constexpr std::size_t kMostEntries = 100'000;

}  // namespace

void StatusCache::FollowLine() {
  const Task* const task = Task::Current();
  if (task != nullptr && line_.lock().get() == &task->budget()) return;
  entries_.clear();
  line_ = task != nullptr ? task->budget().weak_from_this() : std::weak_ptr<Budget>();
}

std::uint64_t StatusCache::Ticket() {
  const std::lock_guard lock(mutex_);
  return changes_;
}

void StatusCache::Put(std::uint64_t ticket, std::string path, Status status, Origin origin) {
  const std::lock_guard lock(mutex_);
  if (ticket != changes_) return;
  FollowLine();
  if (entries_.size() >= kMostEntries) entries_.clear();
  entries_.insert_or_assign(std::move(path), Entry{std::move(status), origin, Clock::now()});
}

std::optional<StatusCache::Status> StatusCache::Find(std::string_view path, ObjectStore::Age age) {
  const std::lock_guard lock(mutex_);
  FollowLine();
  const auto found = entries_.find(path);
  if (found == entries_.end() || age == ObjectStore::Age::kFresh) return std::nullopt;
  const Entry& entry = found->second;
  const bool lasts =
      age == ObjectStore::Age::kRecent &&
      (entry.origin == Origin::kListed || (entry.status && entry.status->is_directory));
  if (Clock::now() - entry.learnt > (lasts ? kWhile : kMoment)) return std::nullopt;
  return std::optional<Status>(std::in_place, entry.status);
}

void StatusCache::Forget(std::string_view path) {
  const std::lock_guard lock(mutex_);
  ++changes_;
  if (const auto found = entries_.find(path); found != entries_.end()) entries_.erase(found);
}

std::vector<ObjectEntry> StatusCache::ListedAfter(std::string_view path, std::size_t most) {
  const std::lock_guard lock(mutex_);
  std::vector<ObjectEntry> files;
  const std::string_view parent = ParentOf(path);
  auto next = entries_.upper_bound(path);
  for (; most > 0 && next != entries_.end() && next->first.starts_with(parent); ++next, --most) {
    const Entry& entry = next->second;
    if (entry.origin == Origin::kListed && !entry.status->is_directory)
      files.push_back({next->first, *entry.status});
  }
  return files;
}

}  // namespace shunt::store
