#include "vfs/backend.h"

namespace shunt {

Expected<bool> Backend::IsParentWritable(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  const Reached parent =
      SHUNT_TRY(Lookup({}, path.substr(0, slash == std::string_view::npos ? 0 : slash)));
  return Permits(parent.info, Permission::kWrite);
}

Expected<std::vector<DirEntry>> Backend::List(const Client& /*client*/, std::string_view /*path*/) {
  return Fail(ENOTDIR);
}

Expected<std::string> Backend::ReadLink(std::string_view /*path*/) { return Fail(EINVAL); }

Expected<std::shared_ptr<NamedPipe>> Backend::FindPipe(std::string_view /*path*/) {
  return Fail(ENXIO, "Cannot open the host's pipes, sockets and devices");
}

Expected<void> Backend::MakePipe(std::string_view /*path*/, std::uint32_t /*mode*/) {
  return Fail(EPERM, "Only RAM and overlay mounts hold named pipes");
}

Expected<void> Backend::MakeDirectory(std::string_view /*path*/, std::uint32_t /*mode*/) {
  return Fail(EROFS);
}

Expected<void> Backend::RemoveFile(std::string_view /*path*/) { return Fail(EROFS); }

Expected<void> Backend::RemoveDirectory(std::string_view /*path*/) { return Fail(EROFS); }

Expected<void> Backend::Rename(std::string_view /*from*/, std::string_view /*to*/) {
  return Fail(EROFS);
}

Expected<void> Backend::Link(std::string_view /*from*/, std::string_view /*to*/) {
  return Fail(EROFS);
}

Expected<void> Backend::Symlink(std::string_view /*target*/, std::string_view /*path*/) {
  return Fail(EROFS);
}

Expected<void> Backend::SetAttributes(std::string_view /*path*/, const Attributes& /*attributes*/) {
  return Fail(EROFS);
}

}  // namespace shunt
