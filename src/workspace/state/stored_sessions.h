#pragma once

// Sessions and their asks as rows. Every failure throws StoreError.

#include <string>
#include <vector>

#include "policy/admission/asks.h"
#include "store/tables.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

void LoadSessions(store::Tables& tables, const std::string& snapshot, WorkspaceImage& image);
// Writes the difference.
void SaveSessions(store::TableWriter& tables, const WorkspaceImage& before,
                  const WorkspaceImage& after);

using StoredAsks = std::vector<policy::AskLedger::Entry>;
StoredAsks LoadAsks(store::Tables& tables);
void SaveAsks(store::TableWriter& tables, const StoredAsks& asks);

}  // namespace shunt::workspace
