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

// Each behind a bar, with no character that could move the cursor or reorder the text.
std::string QuoteLines(std::string_view text) {
  const auto is_plain = [](unsigned char c) { return (c >= ' ' && c < 0x7f) || c == '\t'; };
  std::string quoted;
  while (!text.empty()) {
    const std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    quoted += "\n| " + (std::ranges::all_of(line, is_plain) ? line : Quote(line));
  }
  return quoted;
}

}  // namespace

Json ApprovalQuestion(const PendingAsk& ask, std::string_view line) {
  std::string words;
  for (const std::string& word : ask.words) words += (words.empty() ? "" : " ") + Quote(word);
  std::string message =
      fmt::format("Approval needed: {}\nCommand: {}", Abridge(ask.reason), Abridge(words));
  if (!ask.cwd.empty()) message += "\nDirectory: " + Quote(ask.cwd);
  if (!ask.path.empty()) message += "\nPath: " + Quote(ask.path);
  for (const auto& [path, text] : ask.scripts)
    message += fmt::format("\n{}:{}", Quote(path), QuoteLines(text));
  Json schema = Json::parse(R"({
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
  })");
  if (!line.empty()) {
    Json& decision = schema["properties"]["decision"];
    decision["enum"] = {"once", "line", "session", "deny"};
    decision["description"] =
        fmt::format("{} line: this, and all else that this line asks for the same reason:{}",
                    decision["description"].get<std::string>(), QuoteLines(Abridge(line)));
  }
  return {{"message", message}, {"requestedSchema", schema}};
}

std::optional<Approval> ReadApproval(const Json& reply) {
  const Json& action = Member(reply, "action");
  if (action == "decline") return Approval{AskAnswer::kDeny};
  if (action != "accept") return std::nullopt;
  const Json& decision = Member(Member(reply, "content"), "decision");
  if (decision == "once") return Approval{AskAnswer::kAllowOnce};
  if (decision == "line") return Approval{AskAnswer::kAllowOnce, /*covers_line=*/true};
  if (decision == "session") return Approval{AskAnswer::kAllowSession};
  if (decision == "deny") return Approval{AskAnswer::kDeny};
  return std::nullopt;
}

}  // namespace shunt::server::mcp
