#pragma once

// JSON for the MCP and HTTP servers. Any thread may call these.

#include <nlohmann/json.hpp>
#include <string>

namespace shunt::server {

using Json = nlohmann::json;

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string Dump(const Json& value);

// Null if `object` lacks the key, or is no object.
const Json& Member(const Json& object, const char* key);

}  // namespace shunt::server
