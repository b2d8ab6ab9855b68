#pragma once

#include <memory>

#include "runtime/runtime.h"
#include "shunt/runtime.h"

namespace shunt::workspace {

// A user's own runtime, and evaluator if it is one, behind the interface of the built-in ones.
std::shared_ptr<runtime::Runtime> AdaptHostRuntime(std::shared_ptr<Runtime> host);

}  // namespace shunt::workspace
