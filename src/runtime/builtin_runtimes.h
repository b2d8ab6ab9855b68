#pragma once

#include <memory>
#include <string>

#include "command/command.h"
#include "runtime/runtime.h"

namespace shunt::runtime {

using shunt::Workers;

// The pools of worker processes that an engine's workspaces share. With an empty `directory`, the
// worker programs are looked for beside the running program, then where they were installed.
std::shared_ptr<Workers> MakeWorkers(std::string directory);

std::shared_ptr<Runtime> MakeMonty(std::shared_ptr<Workers> workers);
std::shared_ptr<Runtime> MakeQuickJs(std::shared_ptr<Workers> workers);

// The specs of python3 and node. They serve Command::Inspect(), whichever runtime gets the command.
const Command& PythonSpec();
const Command& NodeSpec();

}  // namespace shunt::runtime
