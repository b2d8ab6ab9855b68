#include "vfs/disk/disk_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <thread>

#include "base/io/block_pool.h"
#include "base/io/memory_file.h"
#include "base/sole_owner.h"
#include "base/tasks/charge.h"
#include "base/tasks/exhaustion.h"
#include "vfs/file_stream.h"
#include "vfs/lendable.h"

namespace shunt {
namespace {

constexpr std::size_t kReadSize = kPooledBlockSize;
constexpr std::size_t kNegligibleBuffer = 4 << 10;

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

Expected<UniqueFd> OpenResolving(int directory, const std::string& path, open_how how) {
  how.flags |= O_CLOEXEC;
  long fd = -1;
  // A lease of WriteWatch's lasts a moment, in which an open that must not wait fails.
  constexpr int kMostTries = 50;
  for (int tries = 1;; ++tries) {
    fd = TEMP_FAILURE_RETRY(syscall(SYS_openat2, directory, path.c_str(), &how, sizeof how));
    if (fd >= 0 || errno != EAGAIN || tries == kMostTries) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (fd < 0 && (how.flags & (O_PATH | O_DIRECTORY)) != 0) StopIfOutOfDescriptors(errno);
  SHUNT_TRY(Checked(fd));
  return UniqueFd(static_cast<int>(fd));
}

// Comparing and moving a number is several times as quick as doing so with a name.
std::vector<DirEntry> SortedByName(std::vector<DirEntry> entries) {
  std::vector<std::pair<std::uint64_t, DirEntry*>> order;
  order.reserve(entries.size());
  for (DirEntry& entry : entries) {
    std::array<char, sizeof(std::uint64_t)> start{};
    entry.name.copy(start.data(), start.size());
    order.emplace_back(std::byteswap(std::bit_cast<std::uint64_t>(start)), &entry);
  }
  std::ranges::sort(order, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->name < b.second->name;
  });
  std::vector<DirEntry> sorted;
  sorted.reserve(entries.size());
  for (const auto& [start, entry] : order) sorted.push_back(std::move(*entry));
  return sorted;
}

class ReadWatch final : public Lendable::Watch {
 public:
  explicit ReadWatch(const HeldFile& held) : held_(held) {}

 private:
  const HeldFile held_;
};

// Its own descriptor shares no position or lock with the process's.
class WriteWatch final : public Lendable::Watch {
 public:
  WriteWatch(const HeldFile& held, UniqueFd fd) : held_(held), fd_(std::move(fd)) {}
  ~WriteWatch() override { held_.Recount(fd_.get()); }

  void ChargeWrites() override {
    if (!held_.Recount(fd_.get())) ExceedLimit(Limit::kDisk);
  }

  // The kernel grants this lease only on a file that nothing can write.
  bool MayBeWritten() override {
    const UniqueFd reader = Reopen(fd_.get(), O_RDONLY | O_NONBLOCK).value_or(UniqueFd());
    // Should it be opened just now, the notice of that must not be the fatal SIGIO.
    fcntl(reader.get(), F_SETSIG, SIGURG);
    return fcntl(reader.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  }

 private:
  const HeldFile held_;
  const UniqueFd fd_;
  const Charge descriptor_{Resource::kDescriptors, 1};
};

class DiskFile final : public FileStream, public Lendable {
 public:
  // A file of the system.
  explicit DiskFile(UniqueFd fd) : FileStream(kOpenRead), fd_(std::move(fd)) {}
  DiskFile(UniqueFd fd, OpenMode mode, const FileInfo& info, std::shared_ptr<DiskAccount> account)
      : FileStream(mode),
        fd_(std::move(fd)),
        first_size_(info.size),
        first_info_(mode.once ? std::optional(info) : std::nullopt),
        expected_size_(mode.once ? std::optional(info.size) : std::nullopt),
        held_(std::in_place, std::move(account), info) {}
  ~DiskFile() override {
    if (is_writable()) held_->Recount(fd_.get());
  }

  FileInfo Describe() override {
    if (first_info_) return *first_info_;
    Expected<FileInfo> info = StatAt(fd_.get());
    if (!info) ThrowReadError(std::move(info.error()));
    info->is_system = !held_;
    return *info;
  }

  bool is_local_file() const override { return held_.has_value(); }

  std::function<Chunk()> ReadLater() override {
    const std::optional<std::uint64_t> offset = Skip(kReadSize, first_size_);
    if (!offset) return nullptr;
    return [this, start = *offset] {
      const std::shared_ptr<char[]> block = TakePooledBlock();
      std::size_t size = 0;
      for (ssize_t count = 1; count > 0 && size < kReadSize; size += count) {
        count = TEMP_FAILURE_RETRY(pread(fd_.get(), block.get() + size, kReadSize - size,
                                         static_cast<off_t>(start + size)));
        if (count < 0) ThrowReadError({.code = errno});
      }
      return Chunk{{block.get(), size}, block};
    };
  }

  // The stream never uses the descriptor's position, so the process may have it.
  Expected<UniqueFd> Lend(int flags) override {
    // A process writes for a moment before it is stopped, which must not add up.
    if (is_writable() && held_->is_over_limit()) ExceedLimit(Limit::kDisk);
    UniqueFd copy(fcntl(fd_.get(), F_DUPFD_CLOEXEC, 0));
    SHUNT_TRY(Checked(copy ? fcntl(copy.get(), F_SETFL, flags) : -1));
    return copy;
  }

  Expected<std::unique_ptr<Watch>> WatchLoan() override {
    if (!held_) return nullptr;
    if (!is_writable()) return std::make_unique<ReadWatch>(*held_);
    return std::make_unique<WriteWatch>(*held_, SHUNT_TRY(Reopen(fd_.get(), O_PATH)));
  }

  void ChargeLoan() override {
    if (is_writable() && !held_->Recount(fd_.get())) ExceedLimit(Limit::kDisk);
  }
  void EndLoan() override { ChargeLoan(); }

 private:
  bool is_writable() const { return (access_flags() & O_ACCMODE) != O_RDONLY; }

  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t wanted) override {
    if (offset == end_) {
      buffer_ = nullptr;  // It is still in the cache, for the next file.
      buffer_size_ = 0;
      return Chunk();
    }
    wanted = std::min<std::uint64_t>({wanted, kReadSize, kLargestFile - offset});
    if (offset < expected_size_) wanted = std::min(wanted, *expected_size_ - offset + 1);
    if (buffer_size_ < wanted || !IsSoleOwner(buffer_)) {
      const bool is_large = wanted > kReadSize / 4;
      buffer_size_ = is_large ? kReadSize : wanted;
      if (wanted > kNegligibleBuffer) buffer_charge_.Set(buffer_size_);
      buffer_ = is_large ? TakePooledBlock() : std::make_shared_for_overwrite<char[]>(wanted);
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

  Expected<std::uint64_t> WriteAt(std::optional<std::uint64_t> offset,
                                  std::string_view bytes) override {
    held_->MakeRoom(fd_.get(), offset, bytes.size());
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

  Expected<void> Sync() override {
    SHUNT_TRY(Checked(fsync(fd_.get())));
    return {};
  }

  Expected<void> SetSize(std::uint64_t size) override {
    SHUNT_TRY(Checked(TEMP_FAILURE_RETRY(ftruncate(fd_.get(), static_cast<off_t>(size)))));
    held_->Recount(fd_.get());
    return {};
  }

  Expected<void> SetTimes(const Attributes& times) override {
    return Checked(futimens(fd_.get(), TimespecsOf(times).data()));
  }

  const UniqueFd fd_;
  const Charge descriptor_{Resource::kDescriptors, 1};
  const std::uint64_t first_size_ = 0;
  const std::optional<FileInfo> first_info_;          // If it is read straight through.
  const std::optional<std::uint64_t> expected_size_;  // A short read that stops there is the end.
  const std::optional<HeldFile> held_;
  Charge buffer_charge_{Resource::kOverhead};
  std::optional<std::uint64_t> end_;
  std::shared_ptr<char[]> buffer_;
  std::size_t buffer_size_ = 0;
};

}  // namespace

std::array<timespec, 2> TimespecsOf(const Attributes& times) {
  return {TimespecOf(times.accessed), TimespecOf(times.modified)};
}

Expected<FileInfo> StatAt(int fd, const char* name) {
  struct stat status{};
  SHUNT_TRY(Checked(*name == '\0' ? fstat(fd, &status)
                                  : fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW)));
  return FileInfo{.type = TypeOf(status.st_mode),
                  .mode = status.st_mode & 07777,
                  .links = static_cast<std::uint32_t>(status.st_nlink),
                  .owner = status.st_uid,
                  .group = status.st_gid,
                  .device_kind = static_cast<std::uint32_t>(status.st_rdev),
                  .size = static_cast<std::uint64_t>(status.st_size),
                  .blocks = static_cast<std::uint64_t>(status.st_blocks),
                  .device = status.st_dev,
                  .inode = status.st_ino,
                  .accessed = TimeOf(status.st_atim),
                  .modified = TimeOf(status.st_mtim),
                  .changed = TimeOf(status.st_ctim)};
}

Expected<UniqueFd> OpenBeneath(int directory, const std::string& path, int flags,
                               std::uint32_t mode) {
  return OpenResolving(
      directory, path,
      {static_cast<std::uint64_t>(flags), mode, RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS});
}

Expected<UniqueFd> OpenWithoutLinks(const std::string& path, int flags) {
  return OpenResolving(AT_FDCWD, path, {static_cast<std::uint64_t>(flags), 0, RESOLVE_NO_SYMLINKS});
}

Expected<std::vector<DirEntry>> ListDirectory(const UniqueFd& fd, std::size_t most) {
  std::vector<DirEntry> entries;
  alignas(dirent64) std::array<char, 16 << 10> buffer;
  // ext4 marks its last entry, which saves a call.
  for (off64_t next = 0; next != std::numeric_limits<off64_t>::max();) {
    const ssize_t size = syscall(SYS_getdents64, fd.get(), buffer.data(), buffer.size());
    SHUNT_TRY(Checked(size));
    if (size == 0) break;
    if (entries.size() > most) return Fail(E2BIG);
    CheckBudget();
    RequireMemory(entries.size() * sizeof(DirEntry));
    for (ssize_t offset = 0; offset < size;) {
      const auto* record = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      offset += record->d_reclen;
      next = record->d_off;
      const std::string_view name = record->d_name;
      if (name == "." || name == "..") continue;
      if (record->d_type != DT_UNKNOWN) {
        entries.push_back({std::string(name), TypeOf(DTTOIF(record->d_type)), record->d_ino});
      } else {
        entries.push_back(
            {std::string(name), StatAt(fd.get(), record->d_name).value_or(FileInfo()).type});
      }
    }
  }
  return SortedByName(std::move(entries));
}

Expected<StreamPtr> OpenDiskFile(UniqueFd fd, OpenMode mode, const FileInfo& info,
                                 const std::shared_ptr<DiskAccount>& account) {
  const auto file = std::make_shared<DiskFile>(std::move(fd), mode, info, account);
  if (mode.truncate) SHUNT_TRY(file->Resize(0));
  return file;
}

StreamPtr CopyIfSmall(const UniqueFd& fd, OpenMode mode, const FileInfo& info) {
  constexpr std::uint64_t kLargestCopied = 16 << 10;
  if (info.size > kLargestCopied) return nullptr;
  const std::shared_ptr<char[]> bytes = std::make_shared_for_overwrite<char[]>(info.size + 1);
  const ssize_t count = pread(fd.get(), bytes.get(), info.size + 1, 0);
  if (std::cmp_not_equal(count, info.size)) return nullptr;
  // A walk holds only a few, and counting each would keep the cores waiting for one another.
  return OpenCopy(info, {{bytes.get(), info.size}, bytes},
                  MemoryCharge(mode.sight == OpenMode::Sight::kSkimmed ? 0 : info.size));
}

StreamPtr OpenSystemFile(UniqueFd fd) { return std::make_shared<DiskFile>(std::move(fd)); }

}  // namespace shunt
