#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "server/mcp/edit.h"
#include "shunt/file_access.h"

// The tools read, write and edit. Each returns its text for the model.

namespace shunt::server::mcp {

// The bytes of a file that is fit to show and to edit.
Expected<std::string> ReadText(FileAccess& files, const std::string& path);

// `first` counts lines from 1.
Expected<std::string> ReadLines(FileAccess& files, const std::string& path, std::size_t first,
                                std::size_t most);
Expected<std::string> WriteFile(FileAccess& files, const std::string& path,
                                std::string_view content);
Expected<std::string> EditFile(FileAccess& files, const std::string& path, Edit edit);

}  // namespace shunt::server::mcp
