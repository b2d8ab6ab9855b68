#include "runtime/fuse/tree.h"

#include <algorithm>

#include "base/path.h"

namespace shunt::runtime::fuse {
namespace {

FileType TypeOf(const Shadow* shadow) {
  return shadow == nullptr || shadow->link.empty() ? FileType::kDirectory : FileType::kSymlink;
}

}  // namespace

const Shadow* Tree::FindShadow(std::string_view path) const {
  const auto found = std::ranges::find(shadows_, path, &Shadow::path);
  return found == shadows_.end() ? nullptr : &*found;
}

bool Tree::IsFixed(std::string_view path) const {
  return std::ranges::any_of(shadows_,
                             [&](const Shadow& shadow) { return IsWithin(shadow.path, path); });
}

// The way to a shadow is the workspace's own directory, where the session has one. Access() comes
// first as it only looks: a rule about that directory must not count against every command.
bool Tree::IsMadeUp(const std::string& path) const {
  if (!IsFixed(path)) return false;
  if (FindShadow(path) != nullptr || !files_.Access(path, Permission::kExecute)) return true;
  const Result<FileInfo> info = files_.Stat(path, Follow::kNo);
  return !info || !info->is_directory();
}

Result<FileInfo> Tree::Stat(const std::string& path) const {
  if (!IsMadeUp(path)) return files_.Stat(path, Follow::kNo);
  const Shadow* const shadow = FindShadow(path);
  return FileInfo{.type = TypeOf(shadow),
                  .mode = 0555,
                  .size = shadow == nullptr ? 0 : shadow->link.size(),
                  .inode = std::hash<std::string>{}(path)};
}

Result<std::string> Tree::ReadLink(const std::string& path) const {
  if (const Shadow* shadow = FindShadow(path)) return shadow->link;
  return files_.ReadLink(path);
}

Result<std::vector<DirEntry>> Tree::List(const std::string& path) const {
  std::vector<DirEntry> entries;
  if (!IsMadeUp(path)) entries = SHUNT_TRY(files_.List(path));
  for (const Shadow& shadow : shadows_) {
    if (shadow.path == path || !IsWithin(shadow.path, path)) continue;
    std::string_view rest = std::string_view(shadow.path).substr(path.size());
    const std::string name(TakeComponent(rest));
    auto place = std::ranges::lower_bound(entries, name, {}, &DirEntry::name);
    if (place == entries.end() || place->name != name) place = entries.insert(place, {name});
    place->type = TypeOf(FindShadow(JoinPath(path, name)));
  }
  return entries;
}

Result<void> Tree::Access(const std::string& path, Permission wanted) const {
  if (!IsMadeUp(path)) return files_.Access(path, wanted);
  if (wanted == Permission::kWrite) return Fail(EROFS);
  return {};
}

}  // namespace shunt::runtime::fuse
