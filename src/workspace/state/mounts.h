#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/runtime_types.h"
#include "shunt/config.h"
#include "vfs/mount_table.h"
#include "vfs/overlay/overlay.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

using MountsPtr = std::shared_ptr<const MountTable>;

// One mount, without what it holds in RAM.
struct MountPlan {
  enum class Kind : std::uint8_t { kRam, kOverlay, kThrowaway, kOutside, kFixed };

  std::string path;
  Kind kind;
  BackendPtr backend;  // Null for RAM. For an overlay, what lies below.
  bool read_only = false;
  bool holds_tmp = false;
};

// The configured mounts, and those that every workspace has.
Expected<std::vector<MountPlan>> PlanMounts(const WorkspaceConfig& config);
std::vector<runtime::MountedFolder> MountedFolders(std::span<const MountPlan> plans);

// The mounts of a workspace, until a restore replaces them. Thread-safe.
class MountSet {
 public:
  // RAM and overlay mounts start with their entry of `trees`, or empty. `tracks_lines` lets
  // Capture() leave out what running lines have changed.
  MountSet(std::vector<MountPlan> plans, std::size_t storage_limit, const Trees& trees,
           bool tracks_lines = false);

  // As a profile with these modes sees them.
  MountsPtr Table(const std::map<std::string, Mode>& modes) const;
  const std::map<std::string, std::shared_ptr<Overlay>>& overlays() const { return overlays_; }

  const std::vector<MountPlan>& plans() const { return plans_; }

  Trees Capture(bool only_finished = false) const;
  // Fails if `trees` holds the files of a mount that is not here.
  Expected<std::shared_ptr<const MountSet>> With(const Trees& trees, bool tracks_lines) const;
  // The same files, with a new overlay on every mount.
  std::shared_ptr<const MountSet> Throwaway() const;

 private:
  std::vector<MountPlan> plans_;
  std::size_t storage_limit_;
  std::map<std::string, std::shared_ptr<RamBackend>> rams_;  // Both by path.
  std::map<std::string, std::shared_ptr<Overlay>> overlays_;
  MountsPtr table_;
};

using MountSetPtr = std::shared_ptr<const MountSet>;

// As a context lists them.
std::vector<std::string> MountPrefixes(const MountTable& mounts);

}  // namespace shunt::workspace
