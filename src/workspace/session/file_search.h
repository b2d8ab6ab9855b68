// FileAccess's Glob() and Search(), made of rg's parts.
#pragma once

#include "shunt/file_access.h"
#include "vfs/files.h"

namespace shunt::workspace {

Expected<Page<FoundPath>> FindPaths(const Files& files, std::string_view root,
                                    const FileQuery& query);
Expected<Page<FoundText>> FindText(const Files& files, std::string_view root, const TextQuery& text,
                                   const FileQuery& query);

}  // namespace shunt::workspace
