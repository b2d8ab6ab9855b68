#pragma once

#include <memory>
#include <span>
#include <vector>

#include "policy/placement.h"
#include "policy/scripts.h"
#include "runtime/builtin_runtimes.h"
#include "shunt/config.h"

namespace shunt::workspace {

using WorkersPtr = std::shared_ptr<Workers>;

// The entries of `runtimes`, with the workspace among them.
Expected<std::vector<policy::RuntimeEntry>> MakeRuntimes(const WorkspaceConfig& config,
                                                         const WorkersPtr& workers);

// Finds the runtime of a policy's program: an entry, or else a monty or quickjs of its own.
Expected<policy::Program> MakeProgram(const PolicyProgram& program,
                                      std::span<const policy::RuntimeEntry> entries,
                                      const WorkersPtr& workers);

}  // namespace shunt::workspace
