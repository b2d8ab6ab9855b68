#pragma once

// Finds the programs and files that are installed beside shunt. Any thread may call it.

#include <string>
#include <string_view>

#include "base/result.h"

namespace shunt {

// The path of the file `name` in the libexec/shunt/ that is near this library or program.
Expected<std::string> FindBundledFile(std::string_view name);

// The same, but in `directory` if that is given. Throws Unreachable if the file is not there.
std::string FindWorkerFile(const std::string& directory, std::string_view name);

}  // namespace shunt
