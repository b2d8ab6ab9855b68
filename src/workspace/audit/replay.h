#pragma once

// Decides a recorded line again under today's policies. It runs nothing.

#include <string_view>

#include "workspace/workspace_core.h"

namespace shunt::workspace {

// Workspace::Replay().
Expected<Replayed> ReplayLine(WorkspaceCore& core, std::string_view json);

}  // namespace shunt::workspace
