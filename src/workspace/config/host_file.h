#pragma once

#include <string>
#include <string_view>

#include "shunt/error.h"

namespace shunt::workspace::config {

// The bytes of a workspace file or script. An error's message starts with the path.
Expected<std::string> ReadHostFile(const std::string& path);

// Turns each CRLF and CR into LF.
std::string WithUnixNewlines(std::string_view text);

}  // namespace shunt::workspace::config
