#include "workspace/audit/records.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/scope_exit.h"
#include "workspace/results_json.h"

namespace shunt {
namespace workspace {
namespace {

using policy::Json;
using Outcome = Explanation::Outcome;

constexpr std::chrono::seconds kLongestWrite{10};

std::string FormatTime(std::chrono::system_clock::time_point time) {
  const auto milliseconds =
      std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch());
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(time), milliseconds.count() % 1000);
}

std::string TextOrEmpty(const Json& value) {
  return value.is_null() ? "" : value.get<std::string>();
}

Outcome ReadOutcome(const Json& value) {
  for (const Outcome outcome : {Outcome::kAllow, Outcome::kDeny, Outcome::kAsk}) {
    if (value == ToString(outcome)) return outcome;
  }
  return Outcome::kError;
}

StoredLine ReadBareContext(const Json& value) {
  StoredLine stored{.is_bare = true};
  const RouteContext& ctx =
      stored.decision.explanation.ctx.emplace(policy::RouteContextFrom(value));
  for (const RouteCommand& command : ctx.commands) {
    stored.decision.facts.push_back({.cwd = ctx.cwd, .words_known = !command.dynamic});
  }
  return stored;
}

StoredLine ReadRecord(const Json& record) {
  const bool is_line = record.value("event", "line") == "line";
  if (!is_line && !record.contains("ctx")) return {.is_line = false};
  const Json& foreseen = record.contains("foreseen") ? record.at("foreseen") : record;
  RecordedDecision decision{
      {ReadOutcome(foreseen.at("outcome")), TextOrEmpty(foreseen.at("reason"))}};
  if (!record.at("ctx").is_null())
    decision.explanation.ctx = policy::RouteContextFrom(record.at("ctx"));
  for (const Json& command : record.at("commands")) {
    decision.explanation.commands.push_back(
        {TextOrEmpty(command.at("command")), TextOrEmpty(command.at("runtime")),
         TextOrEmpty(command.at("why")), ReadOutcome(command.at("outcome")),
         TextOrEmpty(command.at("policy"))});
  }
  for (const Json& facts : record.at("facts")) {
    decision.facts.push_back({facts.at("cwd").get<std::string>(), facts.at("function").get<bool>(),
                              facts.at("known").get<bool>()});
    decision.facts.back().was_reached = facts.value("reached", true);
  }
  if (!record.at("runtime").is_null()) decision.chosen = record.at("runtime").get<std::string>();
  decision.is_dry_run = record.value("dry_run", false);
  decision.has_values = record.at("values").get<bool>();
  decision.words_withheld = record.at("words_withheld").get<bool>();
  return {.decision = std::move(decision), .is_line = is_line};
}

}  // namespace

Json ToJson(const RecordedDecision& decision) {
  Json record = ToJson(decision.explanation);
  Json all_facts = Json::array();
  for (const policy::CommandFacts& facts : decision.facts) {
    all_facts.push_back({{"cwd", facts.cwd},
                         {"function", facts.is_function_or_alias},
                         {"known", facts.words_known}});
    if (!facts.was_reached) all_facts.back()["reached"] = false;
  }
  policy::Extend(record,
                 {{"foreseen", {{"outcome", record["outcome"]}, {"reason", record["reason"]}}},
                  {"runtime", decision.chosen ? Json(*decision.chosen) : Json()},
                  {"facts", std::move(all_facts)},
                  {"values", decision.has_values},
                  {"words_withheld", decision.words_withheld}});
  return record;
}

policy::Json DoneBy(const std::string& who, policy::Json keys) {
  if (!who.empty()) keys["by"] = who;
  return keys;
}

Expected<void> WriteRecord(const WorkspaceCore& core, std::string_view event, Json keys,
                           const policy::Identity* identity,
                           std::chrono::system_clock::time_point time) {
  // A sink that keeps its log in the workspace must not be told of its own writes.
  static constinit thread_local bool is_in_sink = false;
  if (!core.audit || (is_in_sink && event == "file")) return {};
  Json record{{"version", kAuditVersion},
              {"event", event},
              {"time", FormatTime(time)},
              {"session_id", identity != nullptr ? Json(identity->session_id) : Json()},
              {"agent_id", identity != nullptr ? Json(identity->agent_id) : Json()}};
  policy::Extend(record, std::move(keys));
  if (!core.config.audit_may_hang) {
    try {
      (*core.audit)(policy::Dump(record));
      return {};
    } catch (const std::exception& error) {
      return Fail("{}", error.what());
    }
  }
  // Some records are written after the line's own time is up.
  Task task(Task::Current());
  task.SetAlarm(After(kLongestWrite), SIGKILL);
  const TaskScope scope(task);
  try {
    return HostCall::Make([sink = core.audit, text = policy::Dump(record)] {
      const ScopeExit leave([was = std::exchange(is_in_sink, true)] { is_in_sink = was; });
      (*sink)(text);
    });
  } catch (const Killed&) {
    if (!task.alarm_rang()) throw;
    return Fail("no answer in {} seconds", kLongestWrite.count());
  }
}

const char* NameOf(AskAnswer answer) {
  return answer == AskAnswer::kDeny        ? "deny"
         : answer == AskAnswer::kAllowOnce ? "allow_once"
                                           : "allow_session";
}

void WithholdValues(RecordedDecision& decision, policy::AnalyzedLine blind) {
  Explanation& explanation = decision.explanation;
  decision.has_values = false;
  decision.words_withheld = !std::ranges::equal(blind.ctx.commands, explanation.ctx->commands, {},
                                                &RouteCommand::words, &RouteCommand::words) ||
                            !std::ranges::equal(blind.ctx.commands, explanation.ctx->commands, {},
                                                &RouteCommand::paths, &RouteCommand::paths);
  for (auto& [name, value] : blind.ctx.env) value = kWithheld;
  // A command's name, too, can come from a variable.
  for (Explanation::Placement& placement : explanation.commands) {
    if (!decision.words_withheld || blind.ctx.line.contains(placement.command)) continue;
    placement.command = kWithheld;
  }
  explanation.ctx = std::move(blind.ctx);
  decision.facts = std::move(blind.facts);
}

Expected<StoredLine> ReadStoredLine(std::string_view json) {
  const auto value = policy::ParseJson(json);
  if (!value) return Fail("not JSON: {}", value.error().message);
  try {
    if (value->contains("version") && value->at("version") != kAuditVersion) {
      return Fail("the record has format version {}, and this shunt reads version {}",
                  policy::Dump(value->at("version")), kAuditVersion);
    }
    // What `explain --json` prints holds a context too.
    const StoredLine stored = value->contains("version")
                                  ? ReadRecord(*value)
                                  : ReadBareContext(value->value("ctx", *value));
    const std::optional<RouteContext>& ctx = stored.decision.explanation.ctx;
    if (ctx && (ctx->commands.empty() || ctx->commands.size() != stored.decision.facts.size())) {
      return Fail("the context's commands are missing");
    }
    return stored;
  } catch (const Json::exception& error) {
    return Fail("neither an audit record nor a context: {}", error.what());
  }
}

}  // namespace workspace

Expected<AuditSink> OpenAuditFile(const std::string& path) {
  constexpr mode_t kOwnerOnly = 0600;
  const auto file = std::make_shared<UniqueFd>(
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kOwnerOnly));
  if (file->get() < 0) return std::unexpected(Error{path + ": " + ErrorText(errno), errno});
  // One write for each record, so that records of several sessions or processes never mix.
  return [file, path](std::string_view record) {
    const std::string line = std::string(record) + '\n';
    const ssize_t written = write(file->get(), line.data(), line.size());
    if (written == std::ssize(line)) return;
    const int error = written < 0 ? errno : ENOSPC;
    // A part of a record would spoil the next one.
    const off_t end = lseek(file->get(), 0, SEEK_CUR);
    if (written > 0 && end == lseek(file->get(), 0, SEEK_END))
      std::ignore = ftruncate(file->get(), end - written);
    throw std::system_error(error, std::generic_category(), path);
  };
}

}  // namespace shunt
