#include "vfs/disk/recent_directories.h"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/text/path.h"
#include "vfs/backend.h"
#include "vfs/disk/disk_file.h"

namespace shunt {
namespace {

// One count for all, since two mounts may show one folder.
std::atomic<std::uint64_t> all_changes{0};

bool LeadsTo(std::string_view directory, std::string_view path) {
  return directory.empty() || IsWithin(path, directory);
}

}  // namespace

bool PathLease::Renew() {
  constexpr std::chrono::milliseconds kLongestHold{2};
  const std::uint64_t changes = all_changes;
  if (std::exchange(changes_seen_, changes) == changes && Clock::now() <= held_until_) return false;
  held_until_ = After(kLongestHold);
  return true;
}

std::shared_ptr<const RecentDirectories::Held> RecentDirectories::Reach(std::string_view path) {
  std::shared_ptr<const Held> reached = Approach(path);
  return reached != nullptr && reached->path.size() == path.size() ? reached : nullptr;
}

bool RecentDirectories::MayHold() {
  if (lease_.Renew()) {
    held_.clear();
    may_hold_ = HasSpareDescriptors();
  }
  return may_hold_;
}

std::shared_ptr<const RecentDirectories::Held> RecentDirectories::Jump(std::string_view path) {
  if (!MayHold()) return nullptr;
  const auto known = std::ranges::find(held_, path, &Held::path);
  return known != held_.end() ? *known : Hold(root_, path, path).value_or(nullptr);
}

std::shared_ptr<const RecentDirectories::Held> RecentDirectories::Approach(std::string_view path) {
  if (!MayHold()) return nullptr;
  auto nearest = held_.end();
  for (auto known = held_.begin(); known != held_.end(); ++known) {
    const bool is_deeper =
        nearest == held_.end() || (*known)->path.size() > (*nearest)->path.size();
    if (is_deeper && LeadsTo((*known)->path, path)) nearest = known;
  }
  if (nearest != held_.end()) std::rotate(nearest, nearest + 1, held_.end());
  std::shared_ptr<const Held> reached =
      nearest != held_.end() ? held_.back() : Hold(root_, ".", {}).value_or(nullptr);
  while (reached != nullptr && reached->path.size() < path.size()) {
    std::string_view rest = path.substr(reached->path.size());
    const std::string_view name = TakeComponent(rest);
    const Expected<std::shared_ptr<const Held>> next =
        Hold(reached->fd.get(), name, path.substr(0, path.size() - rest.size()));
    if (!next && next.error().code == ENOENT) break;
    reached = next.value_or(nullptr);
  }
  return reached;
}

Expected<std::shared_ptr<const RecentDirectories::Held>> RecentDirectories::Hold(
    int parent, std::string_view name, std::string_view path) {
  // Enough for the threads of a program that each work through a directory.
  constexpr std::size_t kMostHeld = 32;
  UniqueFd fd = SHUNT_TRY(OpenBeneath(parent, std::string(name), O_PATH | O_DIRECTORY));
  const FileInfo info = SHUNT_TRY(StatAt(fd.get()));
  if (!Permits(info, Permission::kExecute)) return Fail(EACCES);
  if (held_.size() == kMostHeld) held_.erase(held_.begin());
  return held_.emplace_back(std::make_shared<Held>(std::string(path), std::move(fd), info));
}

void PathLease::NoteChange() { ++all_changes; }

void RecentDirectories::NoteOwnChange(std::string_view path) {
  lease_.ExcuseOneChange();
  std::erase_if(held_, [&](const auto& known) { return LeadsTo(path, known->path); });
}

}  // namespace shunt
