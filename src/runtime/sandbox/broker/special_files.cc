#include "runtime/sandbox/broker/special_files.h"

#include "base/tasks/cleanup.h"
#include "runtime/sandbox/broker/guests.h"

namespace shunt::runtime::sandbox {

SpecialFiles::~SpecialFiles() {
  if (empty()) return;
  RunCleanup([this] {
    for (const auto& [path, special] : by_path_) {
      const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
      if (info && info->is_regular() && info->size == 0) std::ignore = files_.RemoveFile(path);
    }
  });
}

SpecialFile& SpecialFiles::Add(const std::string& path, FileType type) {
  return by_path_[path] = {type, ++made_};
}

SpecialFile* SpecialFiles::Find(std::string_view path) {
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? &found->second : nullptr;
}

void SpecialFiles::Renamed(std::string_view from, std::string_view to) {
  Removed(std::string(to));
  decltype(by_path_) moved;
  while (!by_path_.empty()) {
    auto node = by_path_.extract(by_path_.begin());
    MovePath(node.key(), from, to);
    moved.insert(std::move(node));
  }
  by_path_ = std::move(moved);
}

}  // namespace shunt::runtime::sandbox
