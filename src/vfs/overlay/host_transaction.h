#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/io/unique_fd.h"
#include "vfs/overlay/transaction.h"

namespace shunt {

// For a folder of the host. It writes all new data to a staging directory, and renames it into
// place.
class HostTransaction final : public Transaction {
 public:
  explicit HostTransaction(DiskBackend& host) : host_(host) {}
  ~HostTransaction() override;
  HostTransaction(const HostTransaction&) = delete;
  HostTransaction& operator=(const HostTransaction&) = delete;

  Expected<void> Begin() override;
  Expected<void> Stage(std::span<const OverlayChange> changes, bool may_change_owners) override;
  Expected<void> Switch() override;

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
