#include "runtime/sandbox/broker/socket_files.h"

#include "base/tasks/cleanup.h"
#include "vfs/directory_moves.h"

namespace shunt::runtime::sandbox {

SocketFiles::~SocketFiles() {
  if (empty()) return;
  RunCleanup([this] {
    for (const auto& [path, number] : by_path_) {
      const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
      if (info && info->is_regular() && info->size == 0) std::ignore = files_.RemoveFile(path);
    }
  });
}

std::optional<std::uint64_t> SocketFiles::Find(std::string_view path) const {
  const auto found = by_path_.find(path);
  return found != by_path_.end() ? std::optional(found->second) : std::nullopt;
}

void SocketFiles::Renamed(std::string_view from, std::string_view to) {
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
