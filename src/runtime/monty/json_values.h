#pragma once

#include <expected>
#include <string>
#include <string_view>

#include "runtime/monty/protocol.h"

namespace shunt::runtime::monty {

// Makes a global of each member of the JSON object `json`.
std::expected<Globals, std::string> GlobalsFromJson(std::string_view json);

// Fails for a value that JSON cannot hold.
std::expected<std::string, std::string> ToJson(const Nodes& nodes, NodeId root);

}  // namespace shunt::runtime::monty
