#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vfs/disk/system_files.h"

// Looks at the host's own files, to find what programs need. Paths are absolute.

namespace shunt::runtime::sandbox {

bool ExistsOnHost(const std::string& path);
// Empty if there is no such file.
std::string RealPathOnHost(const std::string& path);
// Sorted. None if it cannot be listed.
std::vector<std::string> ListOnHost(const std::string& directory);
// The first few kilobytes of a regular file.
std::string ReadHeadOnHost(const std::string& path);
// The first program called `name` on shunt's own PATH, or nothing.
std::string FindOnHostPath(std::string_view name);

// Shows `path`, and each link on the way to it.
void ShowWithLinks(const std::string& path, SystemEntries& entries);
// Shows `path` if it exists. If it is a link, what that leads to is not shown with it.
void Show(const std::string& path, SystemEntries& entries);

}  // namespace shunt::runtime::sandbox
