#pragma once

// Sessions as rows of the state file. Every failure throws DatabaseError.

#include <string>

#include "workspace/state/database.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

// A file of version 1 has no table of variables.
void LoadSessions(Database& database, const std::string& snapshot, bool has_variables,
                  WorkspaceImage& image);
// Writes the difference.
void SaveSessions(Database& database, const WorkspaceImage& before, const WorkspaceImage& after);

}  // namespace shunt::workspace
