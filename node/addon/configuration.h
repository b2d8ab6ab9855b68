#pragma once

#include "bridge.h"

namespace shunt::node {

// Adds to `config` what only code can give. Each addition is a list that starts with its kind, as
// src/config.ts makes them.
Expected<void> AddFromCode(WorkspaceConfig& config, const Value& additions,
                           const BridgePtr& bridge);

AskAnswer ReadAskAnswer(const Value& name);

}  // namespace shunt::node
