#pragma once

#include <string>

#include "shunt/error.h"

namespace shunt::workspace::file {

// The bytes of a workspace file or script. An error's message starts with the path.
Expected<std::string> ReadHostFile(const std::string& path);

}  // namespace shunt::workspace::file
