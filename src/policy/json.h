#pragma once

// The policies' contexts as JSON. Any thread may call these.

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/result.h"
#include "shunt/policy.h"

namespace shunt::policy {

using Json = nlohmann::ordered_json;

// On one line, with U+FFFD for bytes that are not UTF-8.
std::string Dump(const Json& value);
// An object copies all its values each time that it grows, which these two avoid.
Json ObjectWithRoom(std::size_t members);
// Moves the members of `more` to the end of `object`, which has none of their keys.
void Extend(Json& object, Json more);
// Refuses nesting that is deep enough to endanger the stack.
Expected<Json> ParseJson(std::string_view text);

Json ToJson(const RouteContext& ctx);
Json ToJson(const CommandContext& ctx);
Json ToJson(const OpContext& ctx);
Json ToJson(const SessionContext& ctx);
Json ToJson(const NetworkContext& ctx);
// Throws Json::exception if a key is missing or has the wrong type.
RouteContext RouteContextFrom(const Json& value);

}  // namespace shunt::policy
