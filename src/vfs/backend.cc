#include "vfs/backend.h"

namespace shunt {

Result<std::vector<DirEntry>> Backend::List(const Client& /*client*/, std::string_view /*path*/) {
  return Fail(ENOTDIR);
}

Result<std::string> Backend::ReadLink(std::string_view /*path*/) { return Fail(EINVAL); }

Result<void> Backend::MakeDirectory(std::string_view /*path*/, std::uint32_t /*mode*/) {
  return Fail(EROFS);
}

Result<void> Backend::RemoveFile(std::string_view /*path*/) { return Fail(EROFS); }

Result<void> Backend::RemoveDirectory(std::string_view /*path*/) { return Fail(EROFS); }

Result<void> Backend::Rename(std::string_view /*from*/, std::string_view /*to*/) {
  return Fail(EROFS);
}

Result<void> Backend::Link(std::string_view /*from*/, std::string_view /*to*/) {
  return Fail(EROFS);
}

Result<void> Backend::Symlink(std::string_view /*target*/, std::string_view /*path*/) {
  return Fail(EROFS);
}

Result<void> Backend::SetAttributes(std::string_view /*path*/, const Attributes& /*attributes*/) {
  return Fail(EROFS);
}

}  // namespace shunt
