#pragma once

#include <memory>
#include <string>
#include <vector>

#include "shunt/session.h"
#include "workspace/workspace_core.h"

// What concerns all the sessions of a workspace. These run in a task.

namespace shunt::workspace {

using CorePtr = std::shared_ptr<WorkspaceCore>;
using SessionPtr = std::shared_ptr<SessionCore>;

Expected<SessionPtr> NewSession(const CorePtr& core, const SessionOptions& options);
// It has the workspace's profile, whichever it was stored with.
Expected<SessionPtr> OpenDefaultSession(const CorePtr& core);
// One that is open, or one that was kept.
Expected<SessionPtr> FindSession(const CorePtr& core, const std::string& id);
std::vector<std::string> SessionIds(WorkspaceCore& core);

Expected<WorkspaceImage> CaptureWorkspace(WorkspaceCore& core);
// With the files and sessions of a snapshot, or with no name, of the present.
Expected<CorePtr> ForkCore(WorkspaceCore& original, WorkspaceConfig config,
                           const std::string& snapshot);
Expected<void> RestoreWorkspace(WorkspaceCore& core, const WorkspaceImage& image);

// Ends every line and job, and lets no more start.
void SuspendSessions(WorkspaceCore& core);

}  // namespace shunt::workspace
