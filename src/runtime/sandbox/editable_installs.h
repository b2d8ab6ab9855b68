#pragma once

#include <span>

#include "runtime/runtime_types.h"
#include "runtime/sandbox/installations.h"

namespace shunt::runtime::sandbox {

// An editable install names its project by the host's path. Where the workspace mounts that, this
// makes it lead to the mount, so that Python imports the code that the agent has changed.
void RedirectEditableInstalls(const Python& python, std::span<const MountedFolder> folders,
                              SystemEntries& entries);

}  // namespace shunt::runtime::sandbox
