#pragma once

#include <vector>

#include "workspace/workspace_core.h"

namespace shunt::workspace {

// Parses each script and tries each runtime.
std::vector<Finding> CheckWorkspace(WorkspaceCore& core);

}  // namespace shunt::workspace
