#include "server/mcp/approval.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

// The agent's words must not pass for part of the question, nor two words for one.
std::string Quote(const std::string& word) {
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x7f && c != '"'; };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return Json(Show(word)).dump(-1, ' ', /*ensure_ascii=*/true);
}

}  // namespace

Json ApprovalQuestion(const PendingAsk& ask) {
  std::string words;
  for (const std::string& word : ask.words) words += (words.empty() ? "" : " ") + Quote(word);
  std::string message = fmt::format("Approval needed: {}\nCommand: {}\nDirectory: {}",
                                    Abridge(ask.reason), Abridge(words), Quote(ask.cwd));
  if (!ask.path.empty()) message += "\nPath: " + Quote(ask.path);
  return {{"message", message}, {"requestedSchema", Json::parse(R"({
    "type": "object",
    "properties": {
      "decision": {
        "type": "string",
        "title": "Allow it?",
        "description": "once: this time. session: whenever it recurs in this session. deny: no.",
        "enum": ["once", "session", "deny"]
      }
    },
    "required": ["decision"]
  })")}};
}

std::optional<AskAnswer> ReadApproval(const Json& reply) {
  const Json& action = Member(reply, "action");
  if (action == "decline") return AskAnswer::kDeny;
  if (action != "accept") return std::nullopt;
  const Json& decision = Member(Member(reply, "content"), "decision");
  if (decision == "once") return AskAnswer::kAllowOnce;
  if (decision == "session") return AskAnswer::kAllowSession;
  if (decision == "deny") return AskAnswer::kDeny;
  return std::nullopt;
}

}  // namespace shunt::server::mcp
