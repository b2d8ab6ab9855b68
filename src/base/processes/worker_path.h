#pragma once

// Finds the programs and files that are installed beside shunt. Any thread may call it.

#include <string>
#include <string_view>

namespace shunt {

// The path of the file `name` in `directory`, or, if that is empty, in the first libexec/shunt/
// that has it: near this library, near the running program, or where shunt was to be installed.
// Throws Unreachable if there is none.
std::string FindWorkerFile(const std::string& directory, std::string_view name);

}  // namespace shunt
