#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "runtime/monty/protocol.h"

namespace shunt::runtime::monty {

// Makes a global of each member of the JSON object `json`.
Expected<Globals> GlobalsFromJson(std::string_view json);

// Fails for a value that JSON cannot hold.
Expected<std::string> ToJson(const Nodes& nodes, NodeId root);

}  // namespace shunt::runtime::monty
