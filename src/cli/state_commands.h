#pragma once

#include "cli/arguments.h"
#include "shunt/workspace.h"

namespace shunt::cli {

// The subcommands that act on a state file: changes, diff, apply, discard, snapshot, snapshots,
// drop-snapshot, restore and fork. Returns the exit status.
int RunStateCommand(const Workspace& workspace, const Arguments& arguments);

}  // namespace shunt::cli
