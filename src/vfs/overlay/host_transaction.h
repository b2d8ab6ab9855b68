#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/io/unique_fd.h"
#include "vfs/overlay/overlay.h"

namespace shunt {

// Writes an overlay's changes to the host's folder. The steps come in the order below, on one
// thread. Until Switch(), the folder's files are untouched. An error's detail starts with the path
// in the folder.
class HostTransaction {
 public:
  explicit HostTransaction(DiskBackend& host) : host_(host) {}
  ~HostTransaction();
  HostTransaction(const HostTransaction&) = delete;
  HostTransaction& operator=(const HostTransaction&) = delete;

  // Keeps other applies out, and removes what an interrupted one has left.
  Expected<void> Begin();
  // Checks that each change can be made, and writes all new data to a staging directory.
  // `changes` are sorted, and last as long as this does.
  Expected<void> Stage(std::span<const OverlayChange> changes, bool may_change_owners);
  // Fails if the host has changed one of the paths since the changes were listed.
  Expected<void> Verify();
  // Renames the new data into place, and only then removes anything. If that stops half-way, the
  // changes that are left are those of the next transaction.
  Expected<void> Switch();

 private:
  struct Ancestor {
    std::string path;
    FileInfo info;
  };

  Expected<Ancestor> FindAncestor(const OverlayChange& change);
  Expected<std::string> FindStaging(const Ancestor& ancestor);
  Expected<void> RemoveStaging(const std::string& directory);
  Expected<void> StageOne(const OverlayChange& change, bool may_change_owners);
  Expected<void> SetOwner(const std::string& path, const FileInfo& like);
  Expected<void> Place(const OverlayChange& change);

  DiskBackend& host_;
  UniqueFd root_;  // It holds the lock.
  std::span<const OverlayChange> changes_;
  std::set<std::string> stagings_;
  std::map<std::string_view, std::string> staged_;  // By the path that each is for.
  bool is_half_switched_ = false;
};

}  // namespace shunt
