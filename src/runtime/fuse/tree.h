#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/fuse/server.h"

namespace shunt::runtime::fuse {

// What the mount shows: the session's files, with the shadows laid over them.
class Tree {
 public:
  Tree(const Files& files, std::span<const Shadow> shadows) : files_(files), shadows_(shadows) {}

  // None of these follows a link.
  Result<FileInfo> Stat(const std::string& path) const;
  Result<std::string> ReadLink(const std::string& path) const;
  Result<std::vector<DirEntry>> List(const std::string& path) const;
  Result<void> Access(const std::string& path, Permission wanted) const;

  // Whether it is a shadow or leads to one. Such a path cannot be moved or removed.
  bool IsFixed(std::string_view path) const;

 private:
  const Shadow* FindShadow(std::string_view path) const;
  bool IsMadeUp(const std::string& path) const;

  const Files& files_;
  std::span<const Shadow> shadows_;
};

}  // namespace shunt::runtime::fuse
