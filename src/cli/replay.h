#pragma once

#include <string>

#include "shunt/workspace.h"

namespace shunt::cli {

// `shunt replay`. Returns 1 if a decision changes, and 2 if the log cannot be read.
int Replay(const Workspace& workspace, const std::string& log, bool json);

}  // namespace shunt::cli
