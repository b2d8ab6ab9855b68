#pragma once

#include <string>

#include "shunt/file_access.h"

namespace shunt::server::mcp {

// The tool apply_patch. Returns its text for the model.
Expected<std::string> ApplyPatch(FileAccess& files, const std::string& directory,
                                 std::string_view text);

}  // namespace shunt::server::mcp
