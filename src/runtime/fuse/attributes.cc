#include <sys/stat.h>

#include "runtime/fuse/operations.h"

namespace shunt::runtime::fuse {
namespace {

std::optional<FileTime> TimeOf(std::uint32_t valid, std::uint32_t given, std::uint32_t now,
                               std::uint64_t seconds, std::uint32_t nanoseconds) {
  if ((valid & now) != 0) return FileTime::Now();
  if ((valid & given) == 0) return std::nullopt;
  return FileTime{static_cast<std::int64_t>(seconds), static_cast<std::int32_t>(nanoseconds)};
}

Attributes AttributesOf(const fuse_setattr_in& change) {
  Attributes attributes;
  if ((change.valid & FATTR_MODE) != 0) attributes.mode = change.mode & ALLPERMS;
  // A new size comes with the present time, which resizing sets by itself.
  if ((change.valid & FATTR_SIZE) != 0) return attributes;
  attributes.accessed =
      TimeOf(change.valid, FATTR_ATIME, FATTR_ATIME_NOW, change.atime, change.atimensec);
  attributes.modified =
      TimeOf(change.valid, FATTR_MTIME, FATTR_MTIME_NOW, change.mtime, change.mtimensec);
  return attributes;
}

}  // namespace

fuse_attr Operations::Describe(const FileInfo& info) const {
  // All mounts share one device here, so theirs goes into the inode number's upper half.
  constexpr std::uint64_t kScatter = 0x9e3779b1ULL << 32;
  constexpr std::uint32_t kBestTransfer = 64 << 10;
  return {.ino = info.inode ^ (info.device * kScatter),
          .size = info.size,
          .blocks = info.blocks,
          .atime = static_cast<std::uint64_t>(info.accessed.seconds),
          .mtime = static_cast<std::uint64_t>(info.modified.seconds),
          .ctime = static_cast<std::uint64_t>(info.changed.seconds),
          .atimensec = static_cast<std::uint32_t>(info.accessed.nanoseconds),
          .mtimensec = static_cast<std::uint32_t>(info.modified.nanoseconds),
          .ctimensec = static_cast<std::uint32_t>(info.changed.nanoseconds),
          .mode = TypeBits(info.type) | info.mode,
          .nlink = info.links,
          .blksize = kBestTransfer};
}

fuse_entry_out Operations::Remember(const std::string& path, const FileInfo& info) {
  return {.nodeid = nodes_.Remember(path, info), .attr = Describe(info)};
}

// A file that is open outlives its name. Opening it was admitted.
Expected<FileInfo> Operations::Stat(NodeId node) const {
  for (const auto& [handle, file] : open_files_) {
    if (file.node == node) return file.stream->Info();
  }
  const FileInfo info = SHUNT_TRY(files_.Stat(SHUNT_TRY(nodes_.Path(node)), Follow::kNo));
  if (!nodes_.Matches(node, info)) return Fail(ESTALE);  // The kernel looks the path up again.
  return info;
}

Answer Operations::GetAttributes(NodeId node) const {
  return BytesOf(fuse_attr_out{.attr = Describe(SHUNT_TRY(Stat(node)))});
}

Answer Operations::SetAttributes(Request& request) {
  const auto change = request.Take<fuse_setattr_in>();
  if (((change.valid & FATTR_UID) != 0 && change.uid != 0) ||
      ((change.valid & FATTR_GID) != 0 && change.gid != 0)) {
    return Fail(EPERM);
  }
  if ((change.valid & FATTR_SIZE) != 0) SHUNT_TRY(Resize(request.node(), change));
  const Attributes attributes = AttributesOf(change);
  if (attributes.mode || attributes.accessed || attributes.modified) {
    const std::string path = SHUNT_TRY(nodes_.Path(request.node()));
    SHUNT_TRY(files_.SetAttributes(path, attributes, Follow::kNo));
  }
  return GetAttributes(request.node());
}

Expected<void> Operations::Resize(NodeId node, const fuse_setattr_in& change) {
  if ((change.valid & FATTR_FH) != 0) return SHUNT_TRY(FindFile(change.fh))->Resize(change.size);
  const StreamPtr stream = SHUNT_TRY(OpenStream(SHUNT_TRY(nodes_.Path(node)), {.write = true}));
  SHUNT_TRY(stream->Resize(change.size));
  return stream->Commit();
}

}  // namespace shunt::runtime::fuse
