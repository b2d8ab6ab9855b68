#pragma once

// The host program's own runtimes and commands, as Runtimes. They are called as
// base/tasks/host_call.h describes.

#include <memory>

#include "runtime/runtime.h"
#include "shunt/config.h"

namespace shunt::workspace {

// A user's own runtime, and evaluator if it is one, behind the interface of the built-in ones.
std::shared_ptr<runtime::Runtime> AdaptHostRuntime(std::shared_ptr<Runtime> host);

// The runtime that serves the host's own commands.
std::shared_ptr<Runtime> ServeHostCommands(std::map<std::string, HostCommand> commands);

}  // namespace shunt::workspace
