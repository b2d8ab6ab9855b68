#include "workspace/results_json.h"

#include "base/text/base_encoding.h"
#include "base/text/unicode.h"
#include "shunt/profile.h"

namespace shunt {
namespace workspace {

using policy::Json;

namespace {

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

void AddStream(Json& result, const std::string& key, const std::string& bytes) {
  result[key] = ToValidUtf8(bytes);
  if (!IsValidUtf8(bytes)) result[key + "_base64"] = EncodeBase64(bytes);
}

Json ChangeToJson(const Change& change) {
  Json json;
  AddStream(json, "path", change.path);
  json["kind"] = ToString(change.kind);
  json["is_directory"] = change.is_directory;
  json["conflicts"] = change.conflicts;
  if (change.runs_on_host) json["runs_on_host"] = true;
  if (!change.notes.empty()) json["notes"] = change.notes;
  return json;
}

}  // namespace

Json ToJson(const std::optional<Refusal>& refusal) {
  if (!refusal) return {};
  return {{"kind", ToString(refusal->kind)},
          {"reason", refusal->reason},
          {"policy", refusal->policy},
          {"ask_id", OrNull(refusal->ask_id)}};
}

Json ToJson(const Explanation& explanation) {
  Json answers = Json::array();
  for (const Explanation::Answer& answer : explanation.answers) {
    answers.push_back({{"policy", answer.policy},
                       {"kind", answer.kind},
                       {"runtime", OrNull(answer.runtime)},
                       {"reason", OrNull(answer.reason)},
                       {"source", OrNull(answer.source)}});
  }
  Json commands = Json::array();
  for (const Explanation::Placement& command : explanation.commands) {
    commands.push_back({{"command", command.command},
                        {"runtime", OrNull(command.runtime)},
                        {"why", command.why},
                        {"outcome", ToString(command.outcome)},
                        {"policy", OrNull(command.policy)}});
  }
  return {{"outcome", ToString(explanation.outcome)},
          {"reason", OrNull(explanation.reason)},
          {"ctx", explanation.ctx ? policy::ToJson(*explanation.ctx) : Json()},
          {"answers", std::move(answers)},
          {"commands", std::move(commands)}};
}

}  // namespace workspace

std::string LineResult::ToJson() const {
  policy::Json result{{"exit_code", exit_code}};
  workspace::AddStream(result, "stdout", out);
  workspace::AddStream(result, "stderr", err);
  result["refusal"] = workspace::ToJson(refusal);
  result["runtimes"] = runtimes;
  if (changes) {
    result["changes"] = policy::Json::array();
    for (const Change& change : *changes)
      result["changes"].push_back(workspace::ChangeToJson(change));
    workspace::AddStream(result, "diff", diff);
  }
  return policy::Dump(result);
}

std::string Change::ToJson() const { return policy::Dump(workspace::ChangeToJson(*this)); }

std::string Review::ToJson() const {
  policy::Json review{{"review", id}, {"changes", policy::Json::array()}};
  for (const Change& change : changes) review["changes"].push_back(workspace::ChangeToJson(change));
  workspace::AddStream(review, "diff", diff);
  review["ignored_count"] = ignored_count;
  review["ignored"] = ignored;
  return policy::Dump(review);
}

const char* ToString(Change::Kind kind) {
  switch (kind) {
    case Change::Kind::kAdded: return "added";
    case Change::Kind::kModified: return "modified";
    case Change::Kind::kDeleted: break;
  }
  return "deleted";
}

std::string Explanation::ToJson() const { return policy::Dump(workspace::ToJson(*this)); }

std::string PendingAsk::ToJson() const {
  policy::Json shown = policy::Json::array();
  for (const Script& script : scripts)
    shown.push_back({{"path", script.path}, {"text", script.text}});
  return policy::Dump({{"id", id},
                       {"session_id", session_id},
                       {"agent_id", agent_id},
                       {"profile", profile},
                       {"reason", reason},
                       {"policy", policy},
                       {"words", words},
                       {"cwd", cwd},
                       {"path", workspace::OrNull(path)},
                       {"scripts", shown},
                       {"line", line},
                       {"time", time}});
}

const char* ToString(Refusal::Kind kind) {
  switch (kind) {
    case Refusal::Kind::kDeny: return "deny";
    case Refusal::Kind::kPending: return "pending";
    case Refusal::Kind::kFailed: break;
  }
  return "failed";
}

const char* ToString(Explanation::Outcome outcome) {
  switch (outcome) {
    case Explanation::Outcome::kAllow: return "allow";
    case Explanation::Outcome::kDeny: return "deny";
    case Explanation::Outcome::kAsk: return "ask";
    case Explanation::Outcome::kError: break;
  }
  return "error";
}

}  // namespace shunt
