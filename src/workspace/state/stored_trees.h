#pragma once

// Files as rows of the tables inodes, entries and pieces. Every failure throws StoreError.

#include <string>

#include "store/tables.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

// Writes the difference.
void SaveTrees(store::TableWriter& tables, const Trees& before, const Trees& after);
// Of a snapshot, or with no name, of the present.
Trees LoadTrees(const store::TablesPtr& tables, const std::string& snapshot);

}  // namespace shunt::workspace
