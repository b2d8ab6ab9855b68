#include "base/io/memory_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace shunt {

Expected<UniqueFd> Reopen(int fd, int flags) {
  UniqueFd opened(open(fmt::format("/proc/self/fd/{}", fd).c_str(), flags | O_CLOEXEC));
  if (!opened) return Fail(errno);
  return opened;
}

Expected<MemoryFile> MemoryFile::Create() {
  const UniqueFd made(memfd_create("shunt", MFD_CLOEXEC));
  if (!made) return Fail(errno);
  // The kernel does not count the first descriptor as a writer, which IsOpenElsewhere() needs.
  return MemoryFile(SHUNT_TRY(Reopen(made.get(), O_RDWR)));
}

MemoryFile::Status MemoryFile::status() const {
  struct stat real{};
  fstat(fd(), &real);
  const auto size = static_cast<std::uint64_t>(real.st_size);
  Status status{size, std::min<std::uint64_t>(size, real.st_blocks * S_BLKSIZE)};
  if (real.st_mtim.tv_sec != 0)
    status.written = {real.st_mtim.tv_sec, static_cast<std::int32_t>(real.st_mtim.tv_nsec)};
  return status;
}

void MemoryFile::ForgetWrites() const {
  constexpr std::array<timespec, 2> kEpoch{};
  futimens(fd(), kEpoch.data());
}

// The kernel grants a lease only to a file's one user.
bool MemoryFile::IsOpenElsewhere() const {
  // Should it be opened just now, the notice of that must not be the fatal SIGIO.
  fcntl(fd(), F_SETSIG, SIGURG);
  if (fcntl(fd(), F_SETLEASE, F_WRLCK) != 0) return true;
  fcntl(fd(), F_SETLEASE, F_UNLCK);
  return false;
}

Expected<std::string> MemoryFile::Read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t count = pread(fd(), bytes.data(), size, static_cast<off_t>(offset));
  if (count < 0) return Fail(errno);
  bytes.resize(count);
  return bytes;
}

Expected<std::uint64_t> MemoryFile::Write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(fd(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) return Fail(errno);
    bytes.remove_prefix(count);
    offset += count;
  }
  return offset;
}

// In one step, since a process may be appending too.
Expected<std::uint64_t> MemoryFile::Append(std::string_view bytes) const {
  const iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  const ssize_t count = pwritev2(fd(), &piece, 1, 0, RWF_APPEND);
  if (count != std::ssize(bytes)) return Fail(count < 0 ? errno : ENOSPC);
  return status().size;
}

Expected<void> MemoryFile::Resize(std::uint64_t size) const {
  if (ftruncate(fd(), static_cast<off_t>(size)) != 0) return Fail(errno);
  return {};
}

void MemoryFile::ForEachStretch(
    const std::function<void(std::uint64_t, std::uint64_t)>& visit) const {
  for (off_t start = 0, end = 0; (start = lseek(fd(), end, SEEK_DATA)) >= 0;) {
    end = lseek(fd(), start, SEEK_HOLE);
    if (end <= start) return;
    visit(start, end);
  }
}

}  // namespace shunt
