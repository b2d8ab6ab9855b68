// Calls that only look at files.
#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include <cstddef>
#include <cstring>

#include "base/text/path.h"
#include "runtime/sandbox/broker/handlers.h"
#include "vfs/resolve.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr long kBlockSize = 4096;

mode_t TypeBits(FileType type) {
  constexpr std::array<mode_t, 7> kBits{S_IFREG, S_IFDIR, S_IFLNK, S_IFCHR,
                                        S_IFBLK, S_IFIFO, S_IFSOCK};
  return kBits[static_cast<std::size_t>(type)];
}

// git keeps each file's owner in its index. With another owner than the host's, it would read every
// file again, and write an index that the host's git then writes back.
bool SeesHostOwners(const SystemCall& call) {
  return BaseName(call.guest.image->executable) == "git";
}

struct stat StatusOf(const SystemCall& call, std::string_view path, const FileInfo& info) {
  struct stat status{};
  status.st_dev = info.device;
  // Were two made-up directories the same file, a walk would take that for a loop.
  status.st_ino = info.inode != 0 ? info.inode : (std::hash<std::string_view>{}(path) >> 33) + 1;
  status.st_nlink = info.links;
  status.st_mode = TypeBits(info.type) | info.mode;
  status.st_uid = info.is_system ? 0 : SeesHostOwners(call) ? info.owner : kUserId;
  status.st_gid = info.is_system ? 0 : SeesHostOwners(call) ? info.group : kUserId;
  status.st_rdev = info.device_kind;
  status.st_size = static_cast<off_t>(info.size);
  status.st_blksize = kBlockSize;
  status.st_blocks = static_cast<blkcnt_t>(info.blocks);
  status.st_atim = {info.accessed.seconds, info.accessed.nanoseconds};
  status.st_mtim = {info.modified.seconds, info.modified.nanoseconds};
  status.st_ctim = {info.changed.seconds, info.changed.nanoseconds};
  return status;
}

Expected<FileInfo> Describe(SystemCall& call, const PathAt& at, Follow follow) {
  World& world = call.world;
  FileInfo info = SHUNT_TRY(call.FilesFor(at).Stat(at.path, follow));
  const std::string& path = call.reached().back();
  world.open_files.Correct(path, info);
  if (world.socket_files.Find(path)) info.type = FileType::kSocket;
  return info;
}

// For a placeholder or a copy, whose descriptor knows nothing of the file.
FileInfo DescribeStandIn(SystemCall& call, const OpenFile& file) {
  FileInfo info = file.info;
  if (file.is_removed) {
    info.links = 0;
  } else if (info.inode != 0) {
    info = Describe(call, {"/", file.path}, Follow::kNo).value_or(info);
  }
  if (file.copy != nullptr && info.inode != 0) info.size = file.copy->file().status().size;
  return info;
}

// It only looks, so that a rule about an entry does not count against a listing.
std::uint64_t FindInode(SystemCall& call, const OpenFile& directory, const std::string& name) {
  if (name == ".") return directory.info.inode;
  const PathAt at{directory.path, name};
  const Files files = call.FilesFor(at);
  if (name == ".." || !files.Access(name, Permission::kRead)) return 0;
  return files.Stat(name, Follow::kNo).value_or(FileInfo()).inode;
}

void AppendEntry(std::string& records, const DirEntry& entry, std::size_t next, bool knows_types) {
  const std::size_t name_offset = offsetof(dirent64, d_name);
  dirent64 head{};
  head.d_ino = std::max<std::uint64_t>(entry.inode, 1);  // Zero would mean that there is none.
  head.d_off = static_cast<off64_t>(next);
  head.d_reclen = (name_offset + entry.name.size() + alignof(dirent64)) & ~(alignof(dirent64) - 1);
  head.d_type = knows_types ? IFTODT(TypeBits(entry.type)) : static_cast<unsigned>(DT_UNKNOWN);
  const std::size_t end = records.size() + head.d_reclen;
  records.append(reinterpret_cast<const char*>(&head), name_offset).append(entry.name).resize(end);
}

}  // namespace

Expected<struct stat> StatusAt(SystemCall& call, int directory, std::string path, int flags) {
  const PathAt at = SHUNT_TRY(call.Locate(directory, std::move(path)));
  const Follow follow = (flags & AT_SYMLINK_NOFOLLOW) != 0 ? Follow::kNo : Follow::kYes;
  const FileInfo info = SHUNT_TRY(Describe(call, at, follow));
  return StatusOf(call, call.reached().back(), info);
}

Expected<Answer> Stat(SystemCall& call, int directory, Address path, Address buffer, int flags) {
  const bool may_be_empty = (flags & AT_EMPTY_PATH) != 0;
  std::string name = may_be_empty && path == 0 ? "" : SHUNT_TRY(call.memory.ReadPath(path));
  if (name.empty() && may_be_empty) {
    if (directory != AT_FDCWD) return StatOpenFile(call, directory, buffer);
    name = ".";
  }
  return Done(
      call.memory.Store(buffer, SHUNT_TRY(StatusAt(call, directory, std::move(name), flags))));
}

Expected<Answer> StatOpenFile(SystemCall& call, int fd, Address buffer) {
  struct stat status = SHUNT_TRY(StatDescriptor(call.thread, fd));
  const OpenFile* file = call.world.open_files.Find(HostId::Of(status));
  if (file != nullptr && file->lender != nullptr) {
    status = StatusOf(call, file->path, file->lender->Info());
  } else if (file != nullptr && (file->copy != nullptr || file->placeholder)) {
    status = StatusOf(call, file->path, DescribeStandIn(call, *file));
  } else if (file != nullptr ? file->info.is_system : S_ISREG(status.st_mode)) {
    status.st_uid = status.st_gid = 0;
  } else if (!SeesHostOwners(call)) {
    status.st_uid = status.st_gid = kUserId;
  }
  return Done(call.memory.Store(buffer, status));
}

void NoteOpenedFile(SystemCall& call) {
  const HostId id = call.world.open_files.latest();
  const OpenFile* file = call.guest.shortcut != nullptr ? call.world.open_files.Find(id) : nullptr;
  if (file != nullptr && file->loan() == nullptr && !file->placeholder &&
      (file->info.is_system || !SeesHostOwners(call)))
    call.guest.shortcut->NoteOpenedFile(ShortcutPage::KeyOf(id.device, id.inode),
                                        file->info.is_system);
}

Expected<Answer> Access(SystemCall& call, int directory, Address path, int wanted, int flags) {
  if ((wanted & ~(R_OK | W_OK | X_OK)) != 0) return Fail(EINVAL);
  const PathAt at = SHUNT_TRY(call.ReadPath(directory, path));
  const bool keeps_link = (flags & AT_SYMLINK_NOFOLLOW) != 0;
  if (wanted == F_OK || keeps_link) {
    if (SHUNT_TRY(Describe(call, at, keeps_link ? Follow::kNo : Follow::kYes)).is_symlink())
      return 0;
  }
  for (const Permission one : {Permission::kRead, Permission::kWrite, Permission::kExecute}) {
    if ((wanted & static_cast<int>(one)) != 0) SHUNT_TRY(call.FilesFor(at).Access(at.path, one));
  }
  return 0;
}

Expected<Answer> ReadLink(SystemCall& call, int directory, Address path, Address buffer, int size) {
  if (size <= 0) return Fail(EINVAL);
  std::string name = SHUNT_TRY(call.memory.ReadPath(path));
  if (name.empty() && directory != AT_FDCWD) {
    const OpenFile* link = SHUNT_TRY(call.FindOpenFile(directory));
    if (link != nullptr && link->info.is_symlink()) name = link->path;
  }
  const PathAt at = SHUNT_TRY(call.Locate(directory, std::move(name)));
  const std::string target = SHUNT_TRY(call.FilesFor(at).ReadLink(at.path)).substr(0, size);
  SHUNT_TRY(call.memory.Write(buffer, target));
  return std::ssize(target);
}

// The workspace is one filesystem, of the size that its RAM mounts may reach.
Expected<Answer> StatFileSystem(SystemCall& call, std::optional<Address> path, Address buffer) {
  if (path) {
    SHUNT_TRY(Describe(call, SHUNT_TRY(call.ReadPath(AT_FDCWD, *path)), Follow::kYes));
  } else {
    SHUNT_TRY(call.FindOpenFile(call.Int(0)));
  }
  struct statfs status{};
  status.f_type = TMPFS_MAGIC;
  status.f_bsize = status.f_frsize = kBlockSize;
  status.f_blocks = status.f_files = CurrentLimits().storage / kBlockSize + 1;
  status.f_bfree = status.f_bavail = status.f_ffree = status.f_blocks - 1;
  status.f_namelen = kLongestName;
  return Done(call.memory.Store(buffer, status));
}

Expected<Answer> ListEntries(SystemCall& call, int fd, Address buffer, std::uint32_t size) {
  OpenFile* const directory = SHUNT_TRY(call.FindOpenFile(fd));
  if (directory == nullptr || !directory->info.is_directory()) return Fail(ENOTDIR);
  if (directory->is_removed) return Fail(ENOENT);
  auto position = static_cast<std::size_t>(lseek(directory->placeholder.get(), 0, SEEK_CUR));
  std::vector<DirEntry>& listing = directory->listing;
  if (position == 0 || listing.empty()) {
    const PathAt at{"/", directory->path};
    listing = SHUNT_TRY(call.FilesFor(at).List(at.path));
    listing.insert(listing.begin(), {{".", FileType::kDirectory}, {"..", FileType::kDirectory}});
    for (DirEntry& entry : listing) {
      if (entry.inode == 0) entry.inode = FindInode(call, *directory, entry.name);
    }
    directory->listing_charge.Set(listing.size() * 2 * sizeof(DirEntry));
  }
  std::string records;
  for (; position < listing.size(); ++position) {
    const std::size_t before = records.size();
    AppendEntry(records, listing[position], position + 1, call.world.socket_files.empty());
    if (records.size() <= size) continue;
    if (before == 0) return Fail(EINVAL);
    records.resize(before);
    break;
  }
  if (records.empty()) return 0;
  SHUNT_TRY(call.memory.Write(buffer, records));
  lseek(directory->placeholder.get(), static_cast<off_t>(position), SEEK_SET);
  return std::ssize(records);
}

}  // namespace shunt::runtime::sandbox
