#include "policy/scripts/verdict.h"

#include <fmt/core.h>

#include "base/text/text.h"
#include "policy/json.h"

namespace shunt::policy {
namespace {

std::unexpected<Error> Rubbish(std::string_view verb, std::string_view text,
                               std::string_view problem) {
  constexpr std::size_t kMostShown = 200;
  return Fail("it {} {}{}: {}", verb, text.substr(0, kMostShown),
              text.size() > kMostShown ? "..." : "", problem);
}

}  // namespace

Verdict ReadExpressionVerdict(std::string_view json) {
  const auto value = ParseJson(json);
  if (value && value->is_null()) return std::nullopt;
  if (value && value->is_string()) return Route{value->get<std::string>()};
  if (value && value->is_object()) {
    for (const auto& [key, member] : value->items()) {
      if (key != "runtime" && key != "deny") {
        return Rubbish("answered", json, fmt::format("unknown key '{}'", key));
      }
      if (value->size() != 1 || !member.is_string()) continue;
      if (key == "deny") return Deny{member.get<std::string>()};
      return Route{member.get<std::string>()};
    }
  }
  return Rubbish("answered", json,
                 R"(expected a runtime's name, None, {"runtime": name} or {"deny": reason})");
}

Expected<bool> ReadWillingness(std::string_view json) {
  const auto value = ParseJson(json);
  if (value && value->is_boolean()) return value->get<bool>();
  return Rubbish("answered", json, "expected a boolean");
}

Verdict ReadProgramVerdict(std::string_view printed) {
  printed = TrimSpace(printed);
  if (printed.empty() || printed == "null") return std::nullopt;
  const auto value = ParseJson(printed);
  if (!value || !value->is_object()) {
    return Rubbish("printed", Dump(printed), "expected nothing, null or one JSON object");
  }
  std::map<std::string, std::string> fields;
  for (const auto& [key, member] : value->items()) {
    if (key != "kind" && key != "runtime" && key != "reason") {
      return Rubbish("printed", printed, fmt::format("unknown key '{}'", key));
    }
    if (member.is_null()) continue;
    if (!member.is_string()) return Rubbish("printed", printed, key + " must be a string");
    member.get_to(fields[key]);
  }
  const std::string& kind = fields["kind"];
  const std::string reason = fields.contains("reason") ? fields["reason"] : "no reason given";
  if (kind == "deny") return Deny{reason};
  if (kind == "ask") return Ask{reason};
  if (kind != "route") return Rubbish("printed", printed, "kind must be route, deny or ask");
  if (!fields.contains("runtime")) return Rubbish("printed", printed, "a route needs a runtime");
  return Route{fields["runtime"]};
}

}  // namespace shunt::policy
