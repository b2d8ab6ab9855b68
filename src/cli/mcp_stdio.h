#pragma once

#include <functional>

#include "shunt/workspace.h"

namespace shunt::cli {

// `shunt mcp`: serves the default session until stdin ends. `open` makes the workspace, with the
// given function as its `on_ask`.
int ServeMcp(const std::function<Expected<Workspace>(AskFunction)>& open);

}  // namespace shunt::cli
