#pragma once

#include <array>
#include <ctime>
#include <string>
#include <vector>

#include "base/io/unique_fd.h"
#include "vfs/disk/disk_account.h"
#include "vfs/file_system.h"

// The system calls behind the backends that serve the host's files.

namespace shunt {

inline Expected<void> Checked(long outcome) {
  if (outcome < 0) return Fail(errno);
  return {};
}

std::array<timespec, 2> TimespecsOf(const Attributes& times);

// `name` is empty for `fd` itself. A link in its last component is not followed.
Expected<FileInfo> StatAt(int fd, const char* name = "");

// The kernel refuses every link and every way out of `directory`.
Expected<UniqueFd> OpenBeneath(int directory, const std::string& path, int flags,
                               std::uint32_t mode = 0);
Expected<UniqueFd> OpenWithoutLinks(const std::string& path, int flags);

// Sorted by the names' bytes.
Expected<std::vector<DirEntry>> ListDirectory(const UniqueFd& fd, std::size_t most = SIZE_MAX);

// A regular file of a mount, whose status is `info`, as a stream.
Expected<StreamPtr> OpenDiskFile(UniqueFd fd, OpenMode mode, const FileInfo& info,
                                 const std::shared_ptr<DiskAccount>& account);
// All that a regular file holds, read at once. Null if it is large, or no longer has that size.
StreamPtr CopyIfSmall(const UniqueFd& fd, OpenMode mode, const FileInfo& info);
// To read a file of the host's software, or of its /proc.
StreamPtr OpenSystemFile(UniqueFd fd);

}  // namespace shunt
