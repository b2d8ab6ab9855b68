#include "vfs/disk/disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "base/io/unique_fd.h"
#include "base/tasks/charge.h"
#include "base/tasks/work_queue.h"
#include "base/text/path.h"
#include "vfs/disk/disk_file.h"
#include "vfs/disk/recent_directories.h"
#include "vfs/mount_types.h"

namespace shunt {
namespace {

constexpr std::uint32_t kSetIdBits = S_ISUID | S_ISGID;
// A name in a directory that is held open, so that no change above it can redirect a call.
struct Place {
  int directory;
  std::string name;
  UniqueFd owned;
  std::shared_ptr<const RecentDirectories::Held> shared;
};

std::pair<std::string_view, std::string_view> SplitLast(std::string_view path) {
  const std::size_t name = path.rfind('/') + 1;
  return {path.substr(0, name == 0 ? 0 : name - 1), path.substr(name)};
}

// Should the host swap in a pipe or a terminal just now, opening it neither blocks nor counts.
constexpr int kHarmless = O_NONBLOCK | O_NOCTTY;

Expected<StreamPtr> OpenReadable(int directory, const std::string& path, OpenMode mode,
                                 const std::shared_ptr<DiskAccount>& account) {
  UniqueFd fd = SHUNT_TRY(OpenBeneath(directory, path, O_RDONLY | kHarmless));
  const FileInfo info = SHUNT_TRY(StatAt(fd.get()));
  if (!info.is_regular()) return Fail(info.is_directory() ? EISDIR : ENXIO);
  if (!Permits(info, Permission::kRead)) return Fail(EACCES);
  // It is then read and closed on the core that has opened it.
  const bool is_passing = mode.sight == OpenMode::Sight::kSkimmed || WorkQueue::IsInJob();
  if (StreamPtr copy = is_passing ? CopyIfSmall(fd, mode, info) : nullptr) return copy;
  return OpenDiskFile(std::move(fd), mode, info, account);
}

// A directory may keep the set-group-ID bit that the host gave it.
Expected<void> SetModeAt(const Place& place, std::uint32_t mode) {
  if ((mode & kSetIdBits) != 0) {
    const FileInfo info = SHUNT_TRY(StatAt(place.directory, place.name.c_str()));
    const std::uint32_t kept = info.is_directory() ? info.mode & S_ISGID : 0;
    if ((mode & kSetIdBits & ~kept) != 0) {
      return Fail(EPERM, "Set-user-ID and set-group-ID bits cannot be set on a disk mount");
    }
  }
  // fchmodat2 of Linux 6.6 does in one call what takes the C library four.
  constexpr long kFchmodat2 = 452;
  const char* const name = place.name.c_str();
  if (syscall(kFchmodat2, place.directory, name, mode, AT_SYMLINK_NOFOLLOW) == 0) return {};
  return Checked(fchmodat(place.directory, name, mode, AT_SYMLINK_NOFOLLOW));
}

Expected<void> SetAttributesAt(const Place& place, const Attributes& attributes) {
  if (attributes.accessed || attributes.modified) {
    const std::array times = TimespecsOf(attributes);
    SHUNT_TRY(
        Checked(utimensat(place.directory, place.name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW)));
  }
  return attributes.mode ? SetModeAt(place, *attributes.mode & 07777) : Expected<void>();
}

class DiskDirectory final : public BackendDirectory {
 public:
  DiskDirectory(int root, std::string path, UniqueFd fd,
                const std::shared_ptr<DiskAccount>& account)
      : root_(root), path_(std::move(path)), fd_(std::move(fd)), account_(account) {}

  Expected<FileInfo> Stat(std::string_view name) override {
    return StatAt(fd_.get(), std::string(name).c_str());
  }
  bool is_worth_sharing() const override { return true; }
  Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) override {
    return OpenReadable(fd_.get(), std::string(name), mode, account_);
  }
  bool can_set_attributes() const override { return true; }
  Expected<void> SetAttributes(std::string_view name, const Attributes& attributes) override {
    return IsInPlace() ? SetAttributesAt({fd_.get(), std::string(name)}, attributes) : Fail(ESTALE);
  }
  std::unique_ptr<BackendDirectory> Enter(std::string_view name) override {
    Expected<UniqueFd> fd = OpenBeneath(fd_.get(), std::string(name), O_RDONLY | O_DIRECTORY);
    const Expected<FileInfo> info = fd ? StatAt(fd->get()) : Fail(ENOENT);
    if (!info || !Permits(*info, Permission::kRead) || !Permits(*info, Permission::kExecute))
      return nullptr;
    auto inner =
        std::make_unique<DiskDirectory>(root_, JoinPath(path_, name), *std::move(fd), account_);
    inner->identity_ = info;
    // The owner's thread may be renewing the lease.
    if (WorkQueue::IsInJob()) return inner;
    inner->lease_ = lease_;
    inner->was_in_place_ = was_in_place_;
    return inner;
  }
  Expected<std::vector<DirEntry>> List(std::size_t most) override {
    return ListDirectory(fd_, most);
  }
  bool IsInPlace() override {
    if (!lease_.Renew()) return was_in_place_;
    if (!identity_) identity_ = StatAt(fd_.get());
    const Expected<FileInfo> there = StatAt(root_, path_.c_str());
    return was_in_place_ = identity_ && there && there->IsSameFile(*identity_) &&
                           Permits(*there, Permission::kExecute);
  }

 private:
  const int root_;
  const std::string path_;
  const UniqueFd fd_;
  const Charge descriptor_{Resource::kDescriptors, 1};
  const std::shared_ptr<DiskAccount>& account_;
  Expected<FileInfo> identity_ = Fail(ENOENT);
  PathLease lease_;
  bool was_in_place_ = false;
};

std::atomic<std::uint64_t> roots_made{0};

// What a mount's backend shares with those for bursts.
struct DiskRoot {
  std::string path;
  UniqueFd directory;  // For a single file, its parent.
  std::string name;    // "." for a directory.
  std::shared_ptr<DiskAccount> account;
  std::uint64_t number = ++roots_made;
};

class Disk final : public DiskBackend {
 public:
  explicit Disk(std::shared_ptr<DiskRoot> root) : root_(std::move(root)) {}

  const std::string& root() const override { return root_->path; }
  int directory() const override { return directory_.get(); }

  std::unique_ptr<Backend> ForBurst() override {
    if (is_file()) return nullptr;
    auto disk = std::make_unique<Disk>(root_);
    disk->recent_ = std::make_unique<RecentDirectories>(directory_.get());
    return disk;
  }

  Space Measure() override {
    struct statvfs host{};
    fstatvfs(directory_.get(), &host);
    return {"disk", host.f_blocks * host.f_frsize, (host.f_blocks - host.f_bfree) * host.f_frsize,
            std::min(host.f_bavail * host.f_frsize, account_->room())};
  }

  // Each directory is looked at, since the kernel would not apply the search bits for a privileged
  // host.
  Expected<Reached> Lookup(const Client& /*client*/, std::string_view path) override {
    const auto [parent, last] = SplitLast(path);
    if (const auto held = recent_ && !path.empty() ? recent_->Approach(parent) : nullptr) {
      const Expected<FileInfo> info = held->path.size() == parent.size()
                                          ? StatAt(held->fd.get(), std::string(last).c_str())
                                          : Fail(ENOENT);
      if (info) return Reached{path.size(), *info};
      if (info.error().code == ENOENT) return Reached{held->path.size(), held->info};
    }
    if (const std::optional<Reached> reached = LookupInSearchable(path)) return *reached;
    Reached reached{0, SHUNT_TRY(StatAt(directory_.get(), is_file() ? root_name_.c_str() : ""))};
    if (is_file()) {
      if (!reached.info.is_regular()) return Fail(ESTALE);
      return reached;
    }
    UniqueFd held;
    if (Permits(reached.info, Permission::kExecute))
      reached = LeapToParent(held, path).value_or(reached);
    for (std::string_view rest = path.substr(reached.length); !rest.empty();) {
      if (!reached.info.is_directory() || !Permits(reached.info, Permission::kExecute)) break;
      const std::string name(TakeComponent(rest));
      const Expected<FileInfo> info =
          rest.empty() ? StatAt(Current(held), name.c_str()) : StepInto(held, name);
      if (!info) {
        if (info.error().code == ENOENT) break;
        return std::unexpected(info.error());
      }
      reached = {path.size() - rest.size(), *info};
    }
    const bool lacks_name = reached.length == parent.size() && reached.info.is_directory() &&
                            Permits(reached.info, Permission::kExecute);
    if (reached.length == path.size() || lacks_name) NoteSearchable(parent);
    return reached;
  }

  Expected<bool> IsParentWritable(std::string_view path) override {
    const std::optional<Place> place = LocateRecent(path);
    return place ? Permits(place->shared->info, Permission::kWrite)
                 : Backend::IsParentWritable(path);
  }

  Expected<StreamPtr> Open(const Client& /*client*/, std::string_view path,
                           OpenMode mode) override {
    const std::optional<Place> recent = LocateRecent(path);
    const int start = recent ? recent->directory : directory_.get();
    const std::string name = recent ? recent->name : HostPath(path);
    if (mode.once) return OpenReadable(start, name, mode, account_);
    int flags = kHarmless | (mode.append ? O_APPEND : 0);
    flags |= !mode.write ? O_RDONLY : mode.read ? O_RDWR : O_WRONLY;
    // What is appended to is mostly there.
    Expected<UniqueFd> existing =
        mode.append && !mode.exclusive ? OpenBeneath(start, name, flags) : Fail(ENOENT);
    if (!existing && mode.create && !is_file()) {
      const std::uint32_t permissions = mode.permissions & ~kSetIdBits;
      Expected<UniqueFd> fd = OpenBeneath(start, name, flags | O_CREAT | O_EXCL, permissions);
      if (fd) {
        if (!account_->TryTake(DiskAccount::kBlockSize)) {
          const Place place = SHUNT_TRY(Locate(path));
          unlinkat(place.directory, place.name.c_str(), 0);
          ExceedLimit(Limit::kDisk);
        }
        const FileInfo info = SHUNT_TRY(StatAt(fd->get()));
        // Undoes the host's umask. A filesystem without modes may refuse, and that is no fault.
        if (info.mode != permissions) fchmod(fd->get(), permissions);
        mode.truncate = false;
        return OpenDiskFile(*std::move(fd), mode, info, account_);
      }
      if (mode.exclusive || fd.error().code != EEXIST) return std::unexpected(fd.error());
    }
    UniqueFd fd = SHUNT_TRY(existing ? std::move(existing) : OpenBeneath(start, name, flags));
    const FileInfo info = SHUNT_TRY(StatAt(fd.get()));
    if (!info.is_regular()) return Fail(info.is_directory() ? EISDIR : ENXIO);
    // The kernel drops these bits on a write, except for a privileged host.
    if (mode.write && (info.mode & kSetIdBits) != 0) {
      SHUNT_TRY(Checked(fchmod(fd.get(), info.mode & ~kSetIdBits)));
    }
    return OpenDiskFile(std::move(fd), mode, info, account_);
  }

  Expected<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    return ListDirectory(
        SHUNT_TRY(OpenBeneath(directory_.get(), HostPath(path), O_RDONLY | O_DIRECTORY)));
  }

  std::unique_ptr<BackendDirectory> OpenDirectory(std::string_view path) override {
    const std::optional<Place> recent = LocateRecent(path);
    Expected<UniqueFd> fd =
        OpenBeneath(recent ? recent->directory : directory_.get(),
                    recent ? recent->name : HostPath(path), O_PATH | O_DIRECTORY);
    return fd ? std::make_unique<DiskDirectory>(directory_.get(), HostPath(path), *std::move(fd),
                                                account_)
              : nullptr;
  }

  Expected<std::string> ReadLink(std::string_view path) override {
    const Place place = SHUNT_TRY(Locate(path));
    std::array<char, PATH_MAX> target;
    const ssize_t size = readlinkat(place.directory, place.name.c_str(), target.data(), PATH_MAX);
    SHUNT_TRY(Checked(size));
    return std::string(target.data(), size);
  }

  Expected<void> MakeDirectory(std::string_view path, std::uint32_t mode) override {
    const Place place = SHUNT_TRY(Locate(path));
    mode &= ~kSetIdBits;
    SHUNT_TRY(AddName([&] { return mkdirat(place.directory, place.name.c_str(), mode); }));
    // Undoes the host's umask, as for a new file.
    const Expected<FileInfo> made = StatAt(place.directory, place.name.c_str());
    if (made && made->is_directory() && (made->mode & mode) != mode) {
      std::ignore =
          fchmodat(place.directory, place.name.c_str(), made->mode | mode, AT_SYMLINK_NOFOLLOW);
    }
    return {};
  }

  Expected<void> RemoveFile(std::string_view path) override { return Remove(path, 0); }
  Expected<void> RemoveDirectory(std::string_view path) override {
    SHUNT_TRY(Remove(path, AT_REMOVEDIR));
    NoteChange(path);
    return {};
  }

  Expected<void> Rename(std::string_view from, std::string_view to) override {
    const Place source = SHUNT_TRY(Locate(from));
    const Place target = SHUNT_TRY(Locate(to));
    const Expected<FileInfo> replaced = StatAt(target.directory, target.name.c_str());
    SHUNT_TRY(Checked(
        renameat(source.directory, source.name.c_str(), target.directory, target.name.c_str())));
    NoteChange(from);
    NoteChange(to);
    // Between two names of one file, nothing happens.
    if (replaced && !StatAt(source.directory, source.name.c_str()))
      account_->NoteRemoved(*replaced);
    return {};
  }

  Expected<void> Link(std::string_view from, std::string_view to) override {
    const Place source = SHUNT_TRY(Locate(from));
    const Place target = SHUNT_TRY(Locate(to));
    return AddName([&] {
      return linkat(source.directory, source.name.c_str(), target.directory, target.name.c_str(),
                    0);
    });
  }

  Expected<void> Symlink(std::string_view target, std::string_view path) override {
    const Place place = SHUNT_TRY(Locate(path));
    return AddName([&] {
      return symlinkat(std::string(target).c_str(), place.directory, place.name.c_str());
    });
  }

  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes) override {
    SHUNT_TRY(SetAttributesAt(SHUNT_TRY(Locate(path)), attributes));
    if (attributes.mode) NoteChange(path);
    return {};
  }

 private:
  bool is_file() const { return root_name_ != "."; }
  int Current(const UniqueFd& held) const { return held ? held.get() : directory_.get(); }

  std::string HostPath(std::string_view path) const {
    return path.empty() ? root_name_ : JoinPath(is_file() ? root_name_ : "", path);
  }

  // A loop asks for one name after another in a directory. That is found anew each time, and only
  // the search bits on the way to it are taken as they were.
  struct Searchable {
    std::uint64_t root = 0;
    std::string path;
    PathLease lease;
  };

  static Searchable& LastSearchable() {
    static thread_local Searchable last;
    return last;
  }

  void NoteSearchable(std::string_view path) const {
    LastSearchable().root = root_->number;
    LastSearchable().path = path;
  }

  std::optional<Reached> LookupInSearchable(std::string_view path) const {
    Searchable& last = LastSearchable();
    if (last.lease.Renew()) last.root = 0;
    const auto [parent, name] = SplitLast(path);
    if (last.root != root_->number || parent.empty() || parent != last.path) return std::nullopt;
    const Expected<UniqueFd> fd = OpenBeneath(directory_.get(), last.path, O_PATH | O_DIRECTORY);
    if (!fd) return std::nullopt;
    const Expected<FileInfo> info = StatAt(fd->get(), std::string(name).c_str());
    if (info) return Reached{path.size(), *info};
    const Expected<FileInfo> above = info.error().code == ENOENT ? StatAt(fd->get()) : info;
    return above ? std::optional(Reached{parent.size(), *above}) : std::nullopt;
  }

  // Reaches the directory of a deep path with one call, and one more for each above it.
  std::optional<Reached> LeapToParent(UniqueFd& held, std::string_view path) const {
    const std::ptrdiff_t depth = std::ranges::count(path, '/');
    if (depth < 2) return std::nullopt;
    const std::string parent(path.substr(0, path.rfind('/')));
    Expected<UniqueFd> fd = OpenBeneath(directory_.get(), parent, O_PATH | O_DIRECTORY);
    if (!fd) return std::nullopt;
    std::string up;
    for (std::ptrdiff_t level = 1; level < depth; ++level) {
      const Expected<FileInfo> above = StatAt(fd->get(), (up += "../").c_str());
      if (!above || !Permits(*above, Permission::kExecute)) return std::nullopt;
    }
    const Expected<FileInfo> info = StatAt(fd->get());
    if (!info) return std::nullopt;
    held = *std::move(fd);
    return Reached{parent.size(), *info};
  }

  Expected<FileInfo> StepInto(UniqueFd& held, const std::string& name) const {
    held = SHUNT_TRY(OpenBeneath(Current(held), name, O_PATH | O_NOFOLLOW));
    return StatAt(held.get());
  }

  // None if only the whole path can tell.
  std::optional<Place> LocateRecent(std::string_view path) const {
    if (recent_ == nullptr || path.empty()) return std::nullopt;
    const auto [above, name] = SplitLast(path);
    auto parent = recent_->Reach(above);
    if (parent == nullptr) return std::nullopt;
    return Place{parent->fd.get(), std::string(name), {}, std::move(parent)};
  }

  // Paths may no longer lead through `path` as they did.
  void NoteChange(std::string_view path) const {
    if (recent_ != nullptr) recent_->NoteOwnChange(path);
    PathLease::NoteChange();
  }

  Expected<Place> Locate(std::string_view path) const {
    if (std::optional<Place> recent = LocateRecent(path)) return *std::move(recent);
    std::string host_path = HostPath(path);
    const std::size_t slash = host_path.rfind('/');
    if (slash == std::string::npos) return Place{directory_.get(), std::move(host_path)};
    UniqueFd parent =
        SHUNT_TRY(OpenBeneath(directory_.get(), host_path.substr(0, slash), O_PATH | O_DIRECTORY));
    return Place{parent.get(), host_path.substr(slash + 1), std::move(parent)};
  }

  Expected<void> Remove(std::string_view path, int flags) const {
    const Place place = SHUNT_TRY(Locate(path));
    const Expected<FileInfo> before = StatAt(place.directory, place.name.c_str());
    SHUNT_TRY(Checked(unlinkat(place.directory, place.name.c_str(), flags)));
    if (before) account_->NoteRemoved(*before);
    return {};
  }

  template <typename SystemCall>
  Expected<void> AddName(SystemCall make) const {
    if (!account_->TryTake(DiskAccount::kBlockSize)) ExceedLimit(Limit::kDisk);
    const Expected<void> made = Checked(make());
    if (!made) account_->Give(DiskAccount::kBlockSize);
    return made;
  }

  const std::shared_ptr<DiskRoot> root_;
  const UniqueFd& directory_ = root_->directory;
  const std::string& root_name_ = root_->name;
  const std::shared_ptr<DiskAccount>& account_ = root_->account;
  std::unique_ptr<RecentDirectories> recent_;  // Only for a burst.
};

}  // namespace

Expected<std::shared_ptr<DiskBackend>> MakeDiskBackend(const std::string& root,
                                                       std::shared_ptr<DiskAccount> account) {
  std::array<char, PATH_MAX> real;
  if (realpath(root.c_str(), real.data()) == nullptr) return Fail(errno);
  const FileInfo info = SHUNT_TRY(StatAt(AT_FDCWD, real.data()));
  if (!info.is_directory() && !info.is_regular()) {
    return Fail(EINVAL, "Not a directory or a regular file");
  }
  const std::string directory_path(info.is_directory() ? real.data() : DirName(real.data()));
  UniqueFd directory(open(directory_path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!directory) return Fail(errno);
  if (const Expected<UniqueFd> probe = OpenBeneath(directory.get(), ".", O_PATH); !probe) {
    if (probe.error().code != ENOSYS) return std::unexpected(probe.error());
    return Fail(ENOSYS, "A disk mount needs the openat2 system call of Linux 5.6");
  }
  return std::make_shared<Disk>(std::make_shared<DiskRoot>(
      std::filesystem::absolute(root), std::move(directory),
      std::string(info.is_directory() ? "." : BaseName(real.data())), std::move(account)));
}

MountType DiskMountType() {
  const auto open = [](const Settings& settings, const MountSetup& setup) -> Expected<BackendPtr> {
    const std::string root = TextOf(settings, "root");
    return Within(root, MakeDiskBackend(root, setup.disk));
  };
  return {"disk",
          {{"root", SettingKey::Kind::kDirectory, /*is_required=*/true}},
          MountStorage::kOutside,
          open};
}

}  // namespace shunt
