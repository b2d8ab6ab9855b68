#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vfs/backend.h"
#include "vfs/directory_moves.h"

namespace shunt {

struct Mount {
  // The backend's name for `absolute`, which lies within this mount.
  std::string_view Relative(std::string_view absolute) const {
    if (absolute.size() <= path.size()) return {};
    return absolute.substr(path.size() == 1 ? 1 : path.size() + 1);
  }

  std::string path;
  BackendPtr backend;
  bool read_only = false;
  bool is_governed = true;  // By rules and hooks.
};

// Which backend serves which path. Immutable. Every path given to it is absolute and normalised.
class MountTable {
 public:
  // The paths differ, and one of them is "/".
  // Tables of the same backends share their `moves`.
  explicit MountTable(std::vector<Mount> mounts,
                      std::shared_ptr<DirectoryMoves> moves = std::make_shared<DirectoryMoves>());

  // Longest path first.
  std::span<const Mount> mounts() const { return mounts_; }
  const std::shared_ptr<DirectoryMoves>& moves() const { return moves_; }
  const Mount& Find(std::string_view path) const;

  // Mount points and their parents are pinned: they exist whatever the backend above them holds,
  // and cannot be removed or renamed.
  bool IsPinned(std::string_view path) const { return PinnedLength(path) == path.size(); }
  // The length of the longest pinned prefix, which is at least "/".
  std::size_t PinnedLength(std::string_view path) const;
  // The pinned paths directly below `directory`. They may repeat.
  std::vector<std::string_view> PinnedChildren(std::string_view directory) const;

 private:
  std::vector<Mount> mounts_;
  std::shared_ptr<DirectoryMoves> moves_;
};

}  // namespace shunt
