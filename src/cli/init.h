#pragma once

#include <string>

namespace shunt::cli {

// Writes a workspace file for the folder that `path` is in, and its schema. Returns the exit
// status.
int WriteFirstWorkspace(const std::string& path);

}  // namespace shunt::cli
