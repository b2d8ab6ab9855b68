#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/reader.h"
#include "vfs/files.h"

namespace shunt::commands {

bool HaveSameBytes(Reader& first, Reader& second);

// Of `names`, which two directories list as regular files, those that are found to be equal in
// both, on several cores. It passes over any that might be refused or cannot be read.
std::vector<std::string_view> FindEqualFiles(const Files& files,
                                             const std::array<std::string_view, 2>& directories,
                                             std::span<const std::string_view> names);

}  // namespace shunt::commands
