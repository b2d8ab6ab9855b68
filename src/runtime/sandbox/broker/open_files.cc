#include "runtime/sandbox/broker/open_files.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdlib>

#include "base/tasks/cleanup.h"
#include "base/text/path.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr int kLentFlags = O_ACCMODE | O_APPEND | O_NONBLOCK;

// Only a real directory fails a read, and takes fsync and lseek, as programs expect.
Expected<UniqueFd> MakeNamelessDirectory() {
  for (std::string path : {"/dev/shm/shunt-XXXXXX", "/tmp/shunt-XXXXXX"}) {
    if (mkdtemp(path.data()) == nullptr) continue;
    UniqueFd directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    const int error = errno;
    rmdir(path.c_str());
    if (!directory) return Fail(error);
    return directory;
  }
  return Fail(EIO, "the sandbox needs a writable /dev/shm or /tmp on the host");
}

}  // namespace

Lendable* OpenFile::loan() const {
  return copy != nullptr ? copy.get() : dynamic_cast<Lendable*>(lender.get());
}

OpenFiles::~OpenFiles() {
  for (auto& [id, file] : files_) {
    if (file.lender != nullptr) RunCleanup([&] { file.loan()->EndLoan(); });
  }
}

OpenFile& OpenFiles::Record(int fd, const std::string& path, const FileInfo& info, int flags) {
  OpenFile& file = files_[latest_ = HostId::Of(fd)];
  // The host may have given a removed file's number to a new one.
  if (file.is_removed && file.loan() == nullptr) file = {};
  file.path = path;
  file.info = info;
  file.is_removed = false;
  file.is_readable |= (flags & O_ACCMODE) != O_WRONLY;
  file.is_writable |= (flags & O_ACCMODE) != O_RDONLY;
  file.opened = Clock::now();
  file.times_missed = 0;
  return file;
}

Expected<UniqueFd> OpenFiles::HandOver(const Files& files, const std::string& path,
                                       StreamPtr stream, int flags) {
  SweepIfCrowded();
  if ((flags & O_ACCMODE) != O_RDONLY) ReleaseRemovedFromDisk();
  auto* const lendable = dynamic_cast<Lendable*>(stream.get());
  if (lendable == nullptr) return HandOverCopy(files, path, std::move(stream), flags);
  UniqueFd fd = SHUNT_TRY(lendable->Lend(flags & kLentFlags));
  const FileInfo info = stream->Info();
  if (!info.is_regular()) return fd;
  OpenFile& file = Record(fd.get(), path, info, flags);
  if (!file.watch || (flags & O_ACCMODE) != O_RDONLY) file.watch = SHUNT_TRY(lendable->WatchLoan());
  if (lendable->backs_loan() && (file.lender == nullptr || (flags & O_ACCMODE) != O_RDONLY))
    file.lender = std::move(stream);
  return fd;
}

Expected<UniqueFd> OpenFiles::HandOverCopy(const Files& files, const std::string& path,
                                           StreamPtr stream, int flags) {
  const bool writes = (flags & O_ACCMODE) != O_RDONLY;
  const FileInfo info = files.Stat(path).value_or(stream->Info());
  OpenFile* file = FindCopy(path);
  const bool is_current =
      file != nullptr &&
      (file->copy->is_writable() ||
       (info.inode != 0 && file->info.size == info.size && file->info.modified == info.modified));
  if (!is_current) {
    StreamPtr content = info.size == 0 && writes ? nullptr : stream;
    if (content != nullptr && (flags & O_ACCMODE) == O_WRONLY)
      content = SHUNT_TRY(files.Open(path));
    std::unique_ptr<FileCopy> copy = SHUNT_TRY(FileCopy::Make(content.get()));
    if (file != nullptr) file->is_removed = true;
    file = &files_[HostId::Of(copy->file().fd())];
    file->copy = std::move(copy);
    ++copies_;
  } else if ((flags & O_TRUNC) != 0) {
    SHUNT_TRY(file->copy->file().Resize(0));
  }
  Record(file->copy->file().fd(), path, info, flags);
  if (writes) {
    file->copy->WriteTo(std::move(stream));
  } else if ((flags & (O_CREAT | O_TRUNC)) != 0) {
    SHUNT_TRY(stream->Commit());
  }
  return file->copy->Lend(flags & kLentFlags);
}

Expected<UniqueFd> OpenFiles::HandOverPlaceholder(const std::string& path, const FileInfo& info) {
  SweepIfCrowded();
  UniqueFd placeholder = SHUNT_TRY(MakeNamelessDirectory());
  UniqueFd theirs(fcntl(placeholder.get(), F_DUPFD_CLOEXEC, 0));
  if (!theirs) return Fail(errno);
  OpenFile& file = Record(theirs.get(), path, info, O_RDONLY);
  file.descriptor.Set(1);
  file.placeholder = std::move(placeholder);
  return theirs;
}

void OpenFiles::Inherit(int fd) {
  const Expected<FileInfo> info = StatAt(fd);
  if (!info || !info->is_regular()) return;
  OpenFile& file = files_[HostId::Of(fd)];
  file.is_removed = false;  // It may be at another number too, with other access.
  Record(fd, {}, *info, fcntl(fd, F_GETFL)).is_removed = true;
}

OpenFile* OpenFiles::Find(HostId id) {
  const auto found = files_.find(id);
  return found != files_.end() ? &found->second : nullptr;
}

OpenFile* OpenFiles::FindCopy(std::string_view path) {
  if (copies_ == 0) return nullptr;
  for (auto& [id, file] : files_) {
    if (file.copy != nullptr && !file.is_removed && file.path == path) return &file;
  }
  return nullptr;
}

void OpenFiles::Correct(std::string_view path, FileInfo& info) {
  const OpenFile* file = FindCopy(path);
  if (file == nullptr || !file->copy->is_writable()) return;
  const MemoryFile::Status status = file->copy->file().status();
  info.size = status.size;
  if (status.written) info.modified = info.changed = *status.written;
}

Expected<void> OpenFiles::Flush(std::string_view path) {
  if (copies_ == 0) return {};
  for (auto& [id, file] : files_) {
    if (file.copy != nullptr && !file.is_removed && IsWithin(file.path, path))
      SHUNT_TRY(file.copy->Flush());
  }
  return {};
}

void OpenFiles::Renamed(std::string_view from, std::string_view to) {
  Removed(to);
  for (auto& [id, file] : files_) {
    if (!file.is_removed) MovePath(file.path, from, to);
  }
}

void OpenFiles::Removed(std::string_view path) {
  for (auto& [id, file] : files_) file.is_removed |= file.path == path;
  ReleaseRemovedFromDisk();
}

OpenFiles::Table::iterator OpenFiles::Release(Table::iterator place) {
  const OpenFile file = std::move(place->second);
  place = files_.erase(place);
  if (file.watch) file.watch->ChargeWrites();
  if (file.lender != nullptr) file.loan()->EndLoan();
  if (file.copy == nullptr) return place;
  --copies_;
  if (const Expected<void> stored = file.is_removed ? Expected<void>() : file.copy->Flush();
      !stored)
    failures_.push_back(fmt::format("{}: {}", file.path, stored.error().Message()));
  return place;
}

void OpenFiles::SweepIfCrowded() {
  if (files_.size() < next_sweep_) return;
  const std::set<HostId> held = guests_.ListHeldFiles();
  std::size_t used = 0;
  for (auto place = files_.begin(); place != files_.end();) {
    OpenFile& file = place->second;
    Lendable* const loan = file.loan();
    const bool is_used =
        loan != nullptr ? loan->IsStillLent()
                        : held.contains(place->first) || (file.watch && file.watch->MayBeWritten());
    used += is_used ? 1 : 0;
    file.times_missed = is_used ? 0 : file.times_missed + 1;
    // The kernel knows about a loan, but one look at the processes can miss a descriptor.
    place = file.times_missed >= (loan != nullptr ? 1 : 2) ? Release(place) : std::next(place);
  }
  next_sweep_ = files_.size() + std::max(kLeastBetweenSweeps, used / 4);
}

// The room of such a file comes back only once it is let go.
void OpenFiles::ReleaseRemovedFromDisk() {
  std::optional<std::set<HostId>> held;
  for (auto place = files_.begin(); place != files_.end();) {
    const OpenFile& file = place->second;
    const bool is_due = file.is_removed && file.watch != nullptr;
    if (is_due && !held) held = guests_.ListHeldFiles();
    const bool is_free = is_due && !held->contains(place->first) && !file.watch->MayBeWritten();
    place = is_free ? Release(place) : std::next(place);
  }
}

void OpenFiles::Tend() {
  // A RAM file is the same to all while it is lent, and a program often opens it again.
  const Deadline lately = Clock::now() - std::chrono::milliseconds(200);
  for (auto place = files_.begin(); place != files_.end();) {
    const OpenFile& file = place->second;
    const bool is_due =
        file.is_removed || file.opened < lately || (file.copy != nullptr && file.is_writable);
    Lendable* const loan = file.loan();
    place = loan != nullptr && is_due && !loan->IsStillLent() ? Release(place) : std::next(place);
  }
  ReleaseRemovedFromDisk();
  for (auto& [id, file] : files_) {
    if (file.is_writable && file.loan() != nullptr) file.loan()->ChargeLoan();
    if (file.is_writable && file.watch) file.watch->ChargeWrites();
  }
}

void OpenFiles::ReleaseAll() {
  while (!files_.empty()) Release(files_.begin());
}

}  // namespace shunt::runtime::sandbox
