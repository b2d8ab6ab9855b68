#pragma once

#include <span>
#include <string>

#include "shunt/workspace.h"
#include "workspace/workspace_core.h"

namespace shunt::workspace {

// These run in a task, and record in the audit what they do.

// Checks every change, stages all new data, and only then switches.
Expected<void> ApplyChanges(WorkspaceCore& core, std::span<const std::string> paths,
                            const ApplyOptions& options);
Expected<void> DiscardChanges(WorkspaceCore& core, std::span<const std::string> paths,
                              const std::string& review, const std::string& by);

}  // namespace shunt::workspace
