#include "vfs/mount_table.h"

#include <algorithm>

#include "base/text/path.h"

namespace shunt {
namespace {

// The length of the deepest path that both lie within; 0 for the root.
std::size_t SharedLength(std::string_view a, std::string_view b) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const auto ends_name = [&](std::string_view path) {
    return same == path.size() || path[same] == '/';
  };
  return ends_name(a) && ends_name(b) ? same : a.rfind('/', same - 1);
}

}  // namespace

MountTable::MountTable(std::vector<Mount> mounts, std::shared_ptr<DirectoryMoves> moves)
    : mounts_(std::move(mounts)), moves_(std::move(moves)) {
  std::ranges::sort(mounts_, [](const Mount& a, const Mount& b) {
    return a.path.size() != b.path.size() ? a.path.size() > b.path.size() : a.path < b.path;
  });
}

const Mount& MountTable::Find(std::string_view path) const {
  for (const Mount& mount : mounts_) {
    if (IsWithin(path, mount.path)) return mount;
  }
  return mounts_.back();
}

std::size_t MountTable::PinnedLength(std::string_view path) const {
  std::size_t longest = 1;
  for (const Mount& mount : mounts_) longest = std::max(longest, SharedLength(path, mount.path));
  return longest;
}

std::vector<std::string_view> MountTable::PinnedChildren(std::string_view directory) const {
  std::vector<std::string_view> children;
  for (const Mount& mount : mounts_) {
    const std::string_view path = mount.path;
    if (path.size() <= directory.size() || !IsWithin(path, directory)) continue;
    children.push_back(path.substr(0, path.find('/', directory.size() + 1)));
  }
  return children;
}

}  // namespace shunt
