#pragma once

#include <span>
#include <string>
#include <vector>

#include "shunt/results.h"
#include "workspace/mounts.h"

// The changes of a workspace's overlays, at or below `paths`; with no paths, all of them. These run
// in a task.

namespace shunt::workspace {

Expected<std::vector<Change>> ListChanges(const MountSet& mounts,
                                          std::span<const std::string> paths);
Expected<std::string> DiffChanges(const MountSet& mounts, std::span<const std::string> paths);
Expected<void> ApplyChanges(const MountSet& mounts, std::span<const std::string> paths);
Expected<void> DiscardChanges(const MountSet& mounts, std::span<const std::string> paths);

}  // namespace shunt::workspace
