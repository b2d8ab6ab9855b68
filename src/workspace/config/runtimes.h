#pragma once

// Makes a workspace's runtimes and policy programs from its configuration.

#include <memory>
#include <span>
#include <vector>

#include "policy/routing/placement.h"
#include "policy/scripts/scripts.h"
#include "runtime/runtime_types.h"
#include "shunt/config.h"

namespace shunt::workspace {

using WorkersPtr = std::shared_ptr<Workers>;

// "vfs" is its earlier name.
inline bool IsWorkspace(std::string_view name) {
  return name == policy::kWorkspace || name == "vfs";
}

// The entries of `runtimes`, with the workspace among them.
Expected<std::vector<policy::RuntimeEntry>> MakeRuntimes(const WorkspaceConfig& config,
                                                         const runtime::RuntimeSetup& setup);

// Finds the runtime of a policy's program: an entry, or else a monty or quickjs of its own.
Expected<policy::Program> MakeProgram(const PolicyProgram& program,
                                      std::span<const policy::RuntimeEntry> entries,
                                      const WorkersPtr& workers);

}  // namespace shunt::workspace
