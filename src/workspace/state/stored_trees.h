#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "workspace/state/database.h"
#include "workspace/state/image.h"

// The files of a state file: its tables inodes, entries, pieces and blobs.

namespace shunt::workspace {

void SaveTrees(Database& database, const Trees& before, const Trees& after);
Trees LoadTrees(Database& database, const std::string& snapshot);

std::int64_t Checksum(std::string_view bytes);

}  // namespace shunt::workspace
