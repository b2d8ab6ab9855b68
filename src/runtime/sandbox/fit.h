#pragma once

#include <functional>
#include <string>

#include "runtime/runtime.h"

namespace shunt::runtime::sandbox {

// Asks the interpreter whether it has every module that the command's program imports. `run` runs
// a process on that interpreter. None of the program runs.
std::optional<std::string> FindMissingImport(Candidate& command,
                                             const std::function<void(const Process&)>& run);

}  // namespace shunt::runtime::sandbox
