// The tools ls, glob and grep. Each returns one page of text for the model.
#pragma once

#include <string>

#include "shunt/file_access.h"

namespace shunt::server::mcp {

Expected<std::string> ListDirectory(FileAccess& files, const std::string& path,
                                    const FileQuery& query);
Expected<std::string> FindNames(FileAccess& files, std::string path, FileQuery query);
Expected<std::string> FindLines(FileAccess& files, std::string path, const TextQuery& text,
                                FileQuery query);

}  // namespace shunt::server::mcp
