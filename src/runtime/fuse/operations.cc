#include "runtime/fuse/operations.h"

#include <sys/stat.h>

#include <climits>
#include <cstdio>

#include "base/text/path.h"

namespace shunt::runtime::fuse {
namespace {

// The kernel has applied the program's own.
Files WithoutUmask(const Files& files) {
  Caller caller = files.caller();
  caller.umask = 0;
  return {files.file_system(), caller};
}

// The mounts have no common size. Programs ask this to see whether there is room.
std::string DescribeSpace() {
  constexpr std::uint32_t kBlockSize = 4096;
  const std::uint64_t blocks = CurrentLimits().storage / kBlockSize;
  return BytesOf(fuse_statfs_out{{.blocks = blocks,
                                  .bfree = blocks,
                                  .bavail = blocks,
                                  .bsize = kBlockSize,
                                  .namelen = NAME_MAX,
                                  .frsize = kBlockSize}});
}

}  // namespace

Operations::Operations(const Files& files, const Options& options)
    : files_(WithoutUmask(files).Within(NoSurroundings())), options_(options) {}

Answer Operations::Perform(Request& request) {
  const NodeId node = request.node();
  switch (request.header().opcode) {
    case FUSE_LOOKUP: return Enter(SHUNT_TRY(TakePath(node, request)));
    case FUSE_FORGET: nodes_.Forget(node, request.Take<fuse_forget_in>().nlookup); return {};
    case FUSE_BATCH_FORGET: ForgetMany(request); return {};
    case FUSE_GETATTR: return GetAttributes(node);
    case FUSE_SETATTR: return SetAttributes(request);
    case FUSE_ACCESS: return Access(request);
    case FUSE_READLINK: return ReadLink(node);
    case FUSE_MKDIR: return MakeDirectory(request);
    case FUSE_MKNOD: return MakeNode(request);
    case FUSE_SYMLINK: return Symlink(request);
    case FUSE_LINK: return Link(request);
    case FUSE_UNLINK:
    case FUSE_RMDIR: return Remove(request);
    case FUSE_RENAME: return Rename(request, request.Take<fuse_rename_in>().newdir, 0);
    case FUSE_RENAME2: {
      const auto target = request.Take<fuse_rename2_in>();
      return Rename(request, target.newdir, target.flags);
    }
    case FUSE_OPEN: return Open(request);
    case FUSE_CREATE: return Create(request);
    case FUSE_READ: return Read(request);
    case FUSE_WRITE: return Write(request);
    case FUSE_FLUSH: return Commit(request.Take<fuse_flush_in>().fh);
    case FUSE_FSYNC: return Commit(request.Take<fuse_fsync_in>().fh);
    case FUSE_RELEASE: return Release(request);
    case FUSE_OPENDIR: return OpenDirectory(node);
    case FUSE_READDIR: return ReadDirectory(request);
    case FUSE_RELEASEDIR: listings_.erase(request.Take<fuse_release_in>().fh); return {};
    case FUSE_STATFS: return DescribeSpace();
    case FUSE_DESTROY: return {};
    default: return Fail(ENOSYS);  // The kernel does without it from then on.
  }
}

Expected<std::string> Operations::TakePath(NodeId directory, Request& request) const {
  return JoinPath(SHUNT_TRY(nodes_.Path(directory)), request.TakeName());
}

Answer Operations::Enter(const std::string& path) {
  return BytesOf(Remember(path, SHUNT_TRY(files_.Stat(path, Follow::kNo))));
}

void Operations::ForgetMany(Request& request) {
  request.Take<fuse_batch_forget_in>();
  while (!request.rest().empty()) {
    const auto one = request.Take<fuse_forget_one>();
    nodes_.Forget(one.nodeid, one.nlookup);
  }
}

Answer Operations::Access(Request& request) const {
  const std::uint32_t mask = request.Take<fuse_access_in>().mask;
  const std::string path = SHUNT_TRY(nodes_.Path(request.node()));
  for (const Permission wanted : {Permission::kRead, Permission::kWrite, Permission::kExecute}) {
    if ((mask & std::to_underlying(wanted)) != 0) SHUNT_TRY(files_.Access(path, wanted));
  }
  return {};
}

Answer Operations::MakeDirectory(Request& request) {
  const std::uint32_t mode = request.Take<fuse_mkdir_in>().mode;
  const std::string path = SHUNT_TRY(TakePath(request.node(), request));
  SHUNT_TRY(files_.MakeDirectory(path, mode & ALLPERMS));
  return Enter(path);
}

Answer Operations::MakeNode(Request& request) {
  const std::uint32_t mode = request.Take<fuse_mknod_in>().mode;
  if (!S_ISREG(mode)) return Fail(EPERM);
  const std::string path = SHUNT_TRY(TakePath(request.node(), request));
  OpenMode open = kOpenNew;
  open.permissions = mode & ALLPERMS;
  SHUNT_TRY(files_.WriteFile(path, {}, open));
  return Enter(path);
}

Answer Operations::ReadLink(NodeId node) {
  const std::string path = SHUNT_TRY(nodes_.Path(node));
  if (!options_.reads_top_links && DirName(path) == "/") return Fail(ELOOP);
  return files_.ReadLink(path);
}

Answer Operations::Symlink(Request& request) {
  const std::string path = SHUNT_TRY(TakePath(request.node(), request));
  SHUNT_TRY(files_.Symlink(request.TakeName(), path));
  return Enter(path);
}

Answer Operations::Link(Request& request) {
  const std::string from = SHUNT_TRY(nodes_.Path(request.Take<fuse_link_in>().oldnodeid));
  const std::string to = SHUNT_TRY(TakePath(request.node(), request));
  SHUNT_TRY(files_.Link(from, to));
  return Enter(to);
}

Answer Operations::Remove(Request& request) {
  const std::string path = SHUNT_TRY(TakePath(request.node(), request));
  SHUNT_TRY(request.header().opcode == FUSE_RMDIR ? files_.RemoveDirectory(path)
                                                  : files_.RemoveFile(path));
  nodes_.Remove(path);
  return {};
}

Answer Operations::Rename(Request& request, NodeId directory, std::uint32_t flags) {
  // For RENAME_NOREPLACE, the kernel has just looked the target up.
  if ((flags & ~RENAME_NOREPLACE) != 0) return Fail(EINVAL);
  const std::string from = SHUNT_TRY(TakePath(request.node(), request));
  const std::string to = SHUNT_TRY(TakePath(directory, request));
  SHUNT_TRY(files_.Rename(from, to));
  nodes_.Move(from, to);
  return {};
}

}  // namespace shunt::runtime::fuse
