#include "vfs/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include "base/budget.h"
#include "base/exhaustion.h"
#include "base/path.h"
#include "base/sole_owner.h"
#include "base/unique_fd.h"
#include "vfs/file_stream.h"
#include "vfs/last_directory.h"

namespace shunt {
namespace {

constexpr std::uint32_t kSetIdBits = S_ISUID | S_ISGID;
// Just under the size from which malloc maps fresh pages for each block.
constexpr std::size_t kReadSize = 124 << 10;

Result<void> Checked(long outcome) {
  if (outcome < 0) return Fail(errno);
  return {};
}

FileType TypeOf(mode_t mode) {
  switch (mode & S_IFMT) {
    case S_IFDIR: return FileType::kDirectory;
    case S_IFLNK: return FileType::kSymlink;
    case S_IFCHR: return FileType::kCharDevice;
    case S_IFBLK: return FileType::kBlockDevice;
    case S_IFIFO: return FileType::kPipe;
    case S_IFSOCK: return FileType::kSocket;
    default: return FileType::kRegular;
  }
}

FileTime TimeOf(const timespec& time) {
  return {time.tv_sec, static_cast<std::int32_t>(time.tv_nsec)};
}

timespec TimespecOf(const std::optional<FileTime>& time) {
  return time ? timespec{time->seconds, time->nanoseconds} : timespec{0, UTIME_OMIT};
}

std::array<timespec, 2> TimespecsOf(const Attributes& times) {
  return {TimespecOf(times.accessed), TimespecOf(times.modified)};
}

// `name` is one component, or empty for `fd` itself.
Result<FileInfo> StatAt(int fd, const char* name = "") {
  struct stat status{};
  SHUNT_TRY(Checked(fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)));
  return FileInfo{.type = TypeOf(status.st_mode),
                  .mode = status.st_mode & 07777,
                  .links = static_cast<std::uint32_t>(status.st_nlink),
                  .size = static_cast<std::uint64_t>(status.st_size),
                  .blocks = static_cast<std::uint64_t>(status.st_blocks),
                  .device = status.st_dev,
                  .inode = status.st_ino,
                  .accessed = TimeOf(status.st_atim),
                  .modified = TimeOf(status.st_mtim),
                  .changed = TimeOf(status.st_ctim)};
}

// The kernel refuses every link and every way out of `directory`.
Result<UniqueFd> OpenBeneath(int directory, const std::string& path, int flags,
                             std::uint32_t mode = 0) {
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC),
               .mode = mode,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  const long fd =
      TEMP_FAILURE_RETRY(syscall(SYS_openat2, directory, path.c_str(), &how, sizeof how));
  if (fd < 0 && (flags & (O_PATH | O_DIRECTORY)) != 0) StopIfOutOfDescriptors(errno);
  SHUNT_TRY(Checked(fd));
  return UniqueFd(static_cast<int>(fd));
}

class DiskFile final : public FileStream {
 public:
  // A short read that stops at `expected_size` stands for the end.
  DiskFile(UniqueFd fd, OpenMode mode, std::uint64_t expected_size = 0)
      : FileStream(mode), fd_(std::move(fd)), expected_size_(expected_size) {}

  FileInfo Info() override {
    Result<FileInfo> info = StatAt(fd_.get());
    if (!info) ThrowReadError(std::move(info.error()));
    return *info;
  }

 private:
  Result<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) override {
    if (offset == end_) return Chunk();
    wanted = std::min<std::uint64_t>({wanted, kReadSize, kLargestFile - offset});
    if (offset < expected_size_) wanted = std::min(wanted, expected_size_ - offset + 1);
    if (buffer_size_ < wanted || !IsSoleOwner(buffer_)) {
      buffer_ = std::make_shared_for_overwrite<char[]>(wanted);
      buffer_size_ = wanted;
    }
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(fd_.get(), buffer_.get(), wanted, static_cast<off_t>(offset)));
    SHUNT_TRY(Checked(count));
    const std::string_view bytes(buffer_.get(), count);
    if (bytes.size() < wanted && offset + count == expected_size_) end_ = expected_size_;
    // Whoever keeps the chunk of a small file should not keep a large buffer with it.
    if (bytes.size() < buffer_size_ / 8)
      return count == 0 ? Chunk() : Chunk::Own(std::string(bytes));
    return Chunk{bytes, buffer_};
  }

  Result<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          offset ? pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(*offset))
                 : write(fd_.get(), bytes.data(), bytes.size()));
      SHUNT_TRY(Checked(count));
      bytes.remove_prefix(count);
      if (offset) *offset += count;
    }
    if (offset) return *offset;
    const off_t end = lseek(fd_.get(), 0, SEEK_CUR);
    SHUNT_TRY(Checked(end));
    return end;
  }

  Result<void> SetSize(std::uint64_t size) override {
    return Checked(TEMP_FAILURE_RETRY(ftruncate(fd_.get(), static_cast<off_t>(size))));
  }

  Result<void> SetTimes(const Attributes& times) override {
    return Checked(futimens(fd_.get(), TimespecsOf(times).data()));
  }

  const UniqueFd fd_;
  const std::uint64_t expected_size_;
  std::optional<std::uint64_t> end_;
  std::shared_ptr<char[]> buffer_;
  std::size_t buffer_size_ = 0;
};

// A name in a directory that is held open, so that no change above it can redirect a call.
struct Place {
  int directory;
  std::string name;
  UniqueFd owned;
};

class Disk final : public Backend {
 public:
  // `root_name` is "." for a directory. For a single file, `directory` is its parent.
  Disk(UniqueFd directory, std::string root_name)
      : directory_(std::move(directory)), root_name_(std::move(root_name)) {}

  // One name at a time: the kernel would not apply the search bits for a privileged host.
  Result<Reached> Lookup(const Client& client, std::string_view path) override {
    LastDirectory* const last = path.contains('/') ? client.last_directory : nullptr;
    if (last != nullptr && last->Is(this, DirName(path))) {
      if (last->opens_listed_file)
        return Reached{path.size(), {.type = FileType::kRegular, .mode = 0444}};
      const Result<FileInfo> info = StatAt(last->fd.get(), std::string(BaseName(path)).c_str());
      if (info) return Reached{path.size(), *info};
    }
    Reached reached{0, SHUNT_TRY(StatAt(directory_.get(), is_file() ? root_name_.c_str() : ""))};
    if (is_file()) {
      if (!reached.info.is_regular()) return Fail(ESTALE);
      return reached;
    }
    UniqueFd held;
    for (std::string_view rest = path; !rest.empty();) {
      if (!reached.info.is_directory() || !Permits(reached.info, Permission::kExecute)) break;
      const std::string name(TakeComponent(rest));
      const Result<FileInfo> info =
          rest.empty() ? StatAt(Current(held), name.c_str()) : StepInto(held, name);
      if (!info) {
        if (info.error().code == ENOENT) break;
        return std::unexpected(info.error());
      }
      reached = {path.size() - rest.size(), *info};
    }
    if (last != nullptr && reached.length == path.size()) {
      last->Set(this, DirName(path));
      last->fd = std::move(held);
    }
    return reached;
  }

  Result<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override {
    // Should the host swap in a pipe or a terminal just now, opening it neither blocks nor counts.
    int flags = O_NONBLOCK | O_NOCTTY | (mode.append ? O_APPEND : 0);
    flags |= !mode.write ? O_RDONLY : mode.read ? O_RDWR : O_WRONLY;
    if (mode.once) return OpenOnce(client.last_directory, path, flags);
    const std::string name = HostPath(path);
    if (mode.create && !is_file()) {
      const std::uint32_t permissions = mode.permissions & ~kSetIdBits;
      Result<UniqueFd> fd =
          OpenBeneath(directory_.get(), name, flags | O_CREAT | O_EXCL, permissions);
      if (fd) {
        // Undoes the host's umask. A filesystem without modes may refuse, and that is no fault.
        fchmod(fd->get(), permissions);
        return std::make_shared<DiskFile>(*std::move(fd), mode);
      }
      if (mode.exclusive || fd.error().code != EEXIST) return std::unexpected(fd.error());
    }
    UniqueFd fd = SHUNT_TRY(OpenBeneath(directory_.get(), name, flags));
    const FileInfo info = SHUNT_TRY(StatAt(fd.get()));
    if (!info.is_regular()) return Fail(info.is_directory() ? EISDIR : ENXIO);
    // The kernel drops these bits on a write, except for a privileged host.
    if (mode.write && (info.mode & kSetIdBits) != 0) {
      SHUNT_TRY(Checked(fchmod(fd.get(), info.mode & ~kSetIdBits)));
    }
    if (mode.truncate) SHUNT_TRY(Checked(ftruncate(fd.get(), 0)));
    return std::make_shared<DiskFile>(std::move(fd), mode);
  }

  Result<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    const UniqueFd fd =
        SHUNT_TRY(OpenBeneath(directory_.get(), HostPath(path), O_RDONLY | O_DIRECTORY));
    std::vector<DirEntry> entries;
    alignas(dirent64) std::array<char, 16 << 10> buffer;
    while (const ssize_t size = getdents64(fd.get(), buffer.data(), buffer.size())) {
      SHUNT_TRY(Checked(size));
      CheckBudget();
      RequireMemory(entries.size() * sizeof(DirEntry));
      for (ssize_t offset = 0; offset < size;) {
        const auto* record = reinterpret_cast<const dirent64*>(buffer.data() + offset);
        offset += record->d_reclen;
        const std::string_view name = record->d_name;
        if (name == "." || name == "..") continue;
        if (record->d_type != DT_UNKNOWN) {
          entries.push_back({std::string(name), TypeOf(DTTOIF(record->d_type))});
        } else {
          entries.push_back(
              {std::string(name), StatAt(fd.get(), record->d_name).value_or(FileInfo()).type});
        }
      }
    }
    std::ranges::sort(entries, {}, &DirEntry::name);
    return entries;
  }

  Result<std::string> ReadLink(std::string_view path) override {
    const Place place = SHUNT_TRY(Locate(path));
    std::array<char, PATH_MAX> target;
    const ssize_t size = readlinkat(place.directory, place.name.c_str(), target.data(), PATH_MAX);
    SHUNT_TRY(Checked(size));
    return std::string(target.data(), size);
  }

  Result<void> MakeDirectory(std::string_view path, std::uint32_t mode) override {
    const Place place = SHUNT_TRY(Locate(path));
    mode &= ~kSetIdBits;
    SHUNT_TRY(Checked(mkdirat(place.directory, place.name.c_str(), mode)));
    // Undoes the host's umask, as for a new file.
    const Result<FileInfo> made = StatAt(place.directory, place.name.c_str());
    if (made && made->is_directory() && (made->mode & mode) != mode) {
      std::ignore =
          fchmodat(place.directory, place.name.c_str(), made->mode | mode, AT_SYMLINK_NOFOLLOW);
    }
    return {};
  }

  Result<void> RemoveFile(std::string_view path) override { return Remove(path, 0); }
  Result<void> RemoveDirectory(std::string_view path) override {
    return Remove(path, AT_REMOVEDIR);
  }

  Result<void> Rename(std::string_view from, std::string_view to) override {
    const Place source = SHUNT_TRY(Locate(from));
    const Place target = SHUNT_TRY(Locate(to));
    return Checked(
        renameat(source.directory, source.name.c_str(), target.directory, target.name.c_str()));
  }

  Result<void> Link(std::string_view from, std::string_view to) override {
    const Place source = SHUNT_TRY(Locate(from));
    const Place target = SHUNT_TRY(Locate(to));
    return Checked(
        linkat(source.directory, source.name.c_str(), target.directory, target.name.c_str(), 0));
  }

  Result<void> Symlink(std::string_view target, std::string_view path) override {
    const Place place = SHUNT_TRY(Locate(path));
    return Checked(symlinkat(std::string(target).c_str(), place.directory, place.name.c_str()));
  }

  Result<void> SetAttributes(std::string_view path, const Attributes& attributes) override {
    const Place place = SHUNT_TRY(Locate(path));
    if (attributes.accessed || attributes.modified) {
      const std::array times = TimespecsOf(attributes);
      SHUNT_TRY(Checked(
          utimensat(place.directory, place.name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW)));
    }
    if (attributes.mode) return SetMode(place, *attributes.mode & 07777);
    return {};
  }

 private:
  bool is_file() const { return root_name_ != "."; }
  int Current(const UniqueFd& held) const { return held ? held.get() : directory_.get(); }

  std::string HostPath(std::string_view path) const {
    return path.empty() ? root_name_ : JoinPath(is_file() ? root_name_ : "", path);
  }

  Result<StreamPtr> OpenOnce(const LastDirectory* last, std::string_view path, int flags) const {
    CheckBudget();  // Admission may have taken longer than `last` is good for.
    const bool is_near = last != nullptr && last->Is(this, DirName(path));
    UniqueFd fd =
        SHUNT_TRY(is_near ? OpenBeneath(last->fd.get(), std::string(BaseName(path)), flags)
                          : OpenBeneath(directory_.get(), HostPath(path), flags));
    const FileInfo info = SHUNT_TRY(StatAt(fd.get()));
    if (!info.is_regular()) return Fail(info.is_directory() ? EISDIR : ENXIO);
    if (!Permits(info, Permission::kRead)) return Fail(EACCES);
    return std::make_shared<DiskFile>(std::move(fd), kOpenReadOnce, info.size);
  }

  Result<FileInfo> StepInto(UniqueFd& held, const std::string& name) const {
    held = SHUNT_TRY(OpenBeneath(Current(held), name, O_PATH | O_NOFOLLOW));
    return StatAt(held.get());
  }

  Result<Place> Locate(std::string_view path) const {
    std::string host_path = HostPath(path);
    const std::size_t slash = host_path.rfind('/');
    if (slash == std::string::npos) return Place{directory_.get(), std::move(host_path)};
    UniqueFd parent =
        SHUNT_TRY(OpenBeneath(directory_.get(), host_path.substr(0, slash), O_PATH | O_DIRECTORY));
    return Place{parent.get(), host_path.substr(slash + 1), std::move(parent)};
  }

  Result<void> Remove(std::string_view path, int flags) const {
    const Place place = SHUNT_TRY(Locate(path));
    return Checked(unlinkat(place.directory, place.name.c_str(), flags));
  }

  // A directory may keep the set-group-ID bit that the host gave it.
  static Result<void> SetMode(const Place& place, std::uint32_t mode) {
    if ((mode & kSetIdBits) != 0) {
      const FileInfo info = SHUNT_TRY(StatAt(place.directory, place.name.c_str()));
      const std::uint32_t kept = info.is_directory() ? info.mode & S_ISGID : 0;
      if ((mode & kSetIdBits & ~kept) != 0) {
        return Fail(EPERM, "Set-user-ID and set-group-ID bits cannot be set on a disk mount");
      }
    }
    return Checked(fchmodat(place.directory, place.name.c_str(), mode, AT_SYMLINK_NOFOLLOW));
  }

  const UniqueFd directory_;
  const std::string root_name_;
};

}  // namespace

Result<BackendPtr> MakeDiskBackend(const std::string& root) {
  std::array<char, PATH_MAX> real;
  if (realpath(root.c_str(), real.data()) == nullptr) return Fail(errno);
  const FileInfo info = SHUNT_TRY(StatAt(AT_FDCWD, real.data()));
  if (!info.is_directory() && !info.is_regular()) {
    return Fail(EINVAL, "Not a directory or a regular file");
  }
  const std::string directory_path(info.is_directory() ? real.data() : DirName(real.data()));
  UniqueFd directory(open(directory_path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!directory) return Fail(errno);
  if (const Result<UniqueFd> probe = OpenBeneath(directory.get(), ".", O_PATH); !probe) {
    if (probe.error().code != ENOSYS) return std::unexpected(probe.error());
    return Fail(ENOSYS, "A disk mount needs the openat2 system call of Linux 5.6");
  }
  return std::make_shared<Disk>(std::move(directory),
                                std::string(info.is_directory() ? "." : BaseName(real.data())));
}

}  // namespace shunt
