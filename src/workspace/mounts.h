#pragma once

#include <map>
#include <memory>
#include <string>

#include "shunt/config.h"
#include "vfs/mount_table.h"

namespace shunt::workspace {

using MountsPtr = std::shared_ptr<const MountTable>;

// The configured mounts, and those that every workspace has.
Expected<MountsPtr> MakeMounts(const WorkspaceConfig& config);

// The same files, as a profile with these modes sees them.
Expected<MountsPtr> NarrowMounts(const MountsPtr& mounts, const std::map<std::string, Mode>& modes);

// As a context lists them.
std::vector<std::string> MountPrefixes(const MountTable& mounts);

}  // namespace shunt::workspace
