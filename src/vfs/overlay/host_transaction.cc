#include "vfs/overlay/host_transaction.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/tasks/budget.h"
#include "base/tasks/cleanup.h"
#include "base/text/path.h"
#include "vfs/disk/disk_file.h"

namespace shunt {
namespace {

// An agent's set-user-ID bit must not reach the host.
constexpr std::uint32_t kFileBits = 0777;
constexpr std::uint32_t kDirectoryBits = 01777;

std::string_view Parent(std::string_view path) { return path.contains('/') ? DirName(path) : ""; }

bool IsDirectory(const auto& side) { return side && side->is_directory(); }

// Whatever a file is moved to comes before what replaces it, and git's references come last.
int Rank(const OverlayChange& change) {
  const std::string path = '/' + change.path;
  if (change.after->is_directory()) return 0;
  if (path.contains("/.git/") && !path.contains("/objects/")) return 3;
  return change.before ? 2 : 1;
}

Expected<void> WriteKeepingHoles(Stream& out, const FileData& data) {
  try {
    data.CompareWith({}, [&](std::uint64_t offset, std::string_view bytes) {
      CheckBudget();
      std::ignore = out.Seek(static_cast<std::int64_t>(offset), Stream::Whence::kStart);
      out.Write(bytes);
    });
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
  return out.Resize(data.size());
}

}  // namespace

HostTransaction::~HostTransaction() {
  // A file whose place was taken may now be on the host only in there.
  if (is_half_switched_) return;
  RunCleanup([this] {
    for (const std::string& directory : stagings_) std::ignore = RemoveStaging(directory);
  });
}

Expected<void> HostTransaction::Begin() {
  constexpr std::chrono::seconds kPatience{10};
  root_ = SHUNT_TRY(OpenBeneath(host_.directory(), ".", O_RDONLY | O_DIRECTORY));
  // A filesystem without locks fails in another way, and goes without.
  for (const Deadline until = After(kPatience);
       flock(root_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;) {
    if (Clock::now() > until) return Fail(EBUSY, ": another apply is writing to this folder");
    SleepUntil(After(std::chrono::milliseconds(20)));
  }
  return AtPath(kStagingName, RemoveStaging(std::string(kStagingName)));
}

Expected<void> HostTransaction::RemoveStaging(const std::string& directory) {
  const Expected<std::vector<DirEntry>> entries = host_.List({}, directory);
  if (!entries)
    return entries.error().code == ENOENT ? Expected<void>() : std::unexpected(entries.error());
  for (const DirEntry& entry : *entries)
    SHUNT_TRY(host_.RemoveFile(JoinPath(directory, entry.name)));
  return host_.RemoveDirectory(directory);
}

// The nearest directory above it that the host has.
Expected<HostTransaction::Ancestor> HostTransaction::FindAncestor(const OverlayChange& change) {
  for (std::string_view path = Parent(change.path);; path = Parent(path)) {
    const Reached reached = SHUNT_TRY(host_.Lookup({}, path));
    path = path.substr(0, reached.length);
    if (reached.info.is_directory()) return Ancestor{std::string(path), reached.info};
  }
}

// At the root, unless that cannot be written or a rename from there would cross filesystems.
Expected<std::string> HostTransaction::FindStaging(const Ancestor& ancestor) {
  const bool is_root_fit = SHUNT_TRY(StatAt(root_.get())).device == ancestor.info.device &&
                           faccessat(root_.get(), ".", W_OK, AT_EACCESS) == 0;
  std::string directory = JoinPath(is_root_fit ? "" : ancestor.path, kStagingName);
  if (stagings_.insert(directory).second) {
    SHUNT_TRY(RemoveStaging(directory));
    SHUNT_TRY(host_.MakeDirectory(directory, 0700));
  }
  return directory;
}

Expected<void> HostTransaction::SetOwner(const std::string& path, const FileInfo& like) {
  const UniqueFd file = SHUNT_TRY(OpenBeneath(root_.get(), path, O_PATH | O_NOFOLLOW));
  const FileInfo info = SHUNT_TRY(StatAt(file.get()));
  if (info.group != like.group)
    SHUNT_TRY(Checked(fchownat(file.get(), "", -1, like.group, AT_EMPTY_PATH)));
  if (info.owner != like.owner)
    SHUNT_TRY(Checked(fchownat(file.get(), "", like.owner, -1, AT_EMPTY_PATH)));
  return {};
}

Expected<void> HostTransaction::StageOne(const OverlayChange& change, bool may_change_owners) {
  if (BaseName(change.path) == kStagingName) return Fail(EINVAL, "this name is kept for applying");
  if (IsDirectory(change.before) && IsDirectory(change.after)) {
    return geteuid() == 0 || geteuid() == change.before->owner ? Expected<void>() : Fail(EPERM);
  }
  const Ancestor ancestor = SHUNT_TRY(FindAncestor(change));
  // One that changes too gets a mode that lets the switch in.
  if (!std::ranges::binary_search(changes_, ancestor.path, {}, &OverlayChange::path) ||
      ancestor.info.owner != geteuid()) {
    SHUNT_TRY(Checked(
        faccessat(root_.get(), JoinPath(".", ancestor.path).c_str(), W_OK | X_OK, AT_EACCESS)));
  }
  if (!change.after || change.after->is_directory()) return {};

  const Inode& inode = *change.after;
  const std::string draft =
      JoinPath(SHUNT_TRY(FindStaging(ancestor)), std::to_string(staged_.size()));
  staged_.emplace(change.path, draft);
  if (inode.type == FileType::kSymlink) {
    SHUNT_TRY(host_.Symlink(inode.data.ReadAll(), draft));
  } else {
    const OpenMode mode{
        .write = true, .create = true, .exclusive = true, .permissions = inode.mode & kFileBits};
    const StreamPtr out = SHUNT_TRY(host_.Open({}, draft, mode));
    SHUNT_TRY(WriteKeepingHoles(*out, inode.data));
  }
  // A new file goes to its directory's owner, if shunt may give it away.
  const Expected<void> owned = SetOwner(draft, change.before.value_or(ancestor.info));
  if (owned || !change.before || may_change_owners) return {};
  return Fail(owned.error().code,
              fmt::format("its owner cannot be kept ({})", owned.error().Message()));
}

Expected<void> HostTransaction::Stage(std::span<const OverlayChange> changes,
                                      bool may_change_owners) {
  changes_ = changes;
  for (const OverlayChange& change : changes) {
    CheckBudget();
    SHUNT_TRY(AtPath(change.path, StageOne(change, may_change_owners)));
  }
  // Or a power cut could leave a renamed file without its data.
  for (const std::string& directory : stagings_) {
    const UniqueFd fd = SHUNT_TRY(OpenBeneath(root_.get(), directory, O_RDONLY | O_DIRECTORY));
    SHUNT_TRY(AtPath(directory, Checked(syncfs(fd.get()))));
  }
  return {};
}

Expected<void> HostTransaction::Place(const OverlayChange& change) {
  if (!change.after->is_directory()) return host_.Rename(staged_.at(change.path), change.path);
  if (IsDirectory(change.before)) return {};
  const Ancestor ancestor = SHUNT_TRY(FindAncestor(change));
  SHUNT_TRY(host_.MakeDirectory(change.path, (change.after->mode & kDirectoryBits) | S_IRWXU));
  std::ignore = SetOwner(change.path, ancestor.info);
  return {};
}

Expected<void> HostTransaction::Switch() {
  is_half_switched_ = true;
  // A path has to wait if a file of another kind is in its place, or in that of a parent.
  std::vector<const OverlayChange*> first;
  std::vector<const OverlayChange*> waiting;
  std::set<std::string_view> blocked;
  for (const OverlayChange& change : changes_) {
    if (IsDirectory(change.before) && (change.before->mode & S_IRWXU) != S_IRWXU)
      std::ignore = host_.SetAttributes(change.path, {.mode = change.before->mode | S_IRWXU});
    const bool is_blocked = change.changes_kind() || blocked.contains(Parent(change.path));
    if (is_blocked) blocked.insert(change.path);
    if (change.after) (is_blocked ? waiting : first).push_back(&change);
  }
  std::ranges::stable_sort(first, {}, [](const OverlayChange* change) { return Rank(*change); });

  for (const OverlayChange* change : first) SHUNT_TRY(AtPath(change->path, Place(*change)));
  for (const OverlayChange& change : std::views::reverse(changes_)) {
    if (change.after && !change.changes_kind()) continue;
    SHUNT_TRY(AtPath(change.path, IsDirectory(change.before) ? host_.RemoveDirectory(change.path)
                                                             : host_.RemoveFile(change.path)));
  }
  for (const OverlayChange* change : waiting) SHUNT_TRY(AtPath(change->path, Place(*change)));
  // Last, since a directory's mode may forbid filling it.
  for (const OverlayChange& change : std::views::reverse(changes_)) {
    if (!IsDirectory(change.after)) continue;
    const std::uint32_t now = SHUNT_TRY(host_.Lookup({}, change.path)).info.mode;
    const std::uint32_t mode = (change.after->mode & kDirectoryBits) | (now & S_ISGID);
    if (mode != now)
      SHUNT_TRY(AtPath(change.path, host_.SetAttributes(change.path, {.mode = mode})));
  }
  is_half_switched_ = false;
  for (const std::string& directory : std::exchange(stagings_, {}))
    SHUNT_TRY(AtPath(directory, RemoveStaging(directory)));
  // The overlay is about to drop its own copy.
  return changes_.empty() ? Expected<void>() : AtPath("", Checked(syncfs(root_.get())));
}

}  // namespace shunt
