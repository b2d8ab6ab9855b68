// What a person reviews: asks, changes, snapshots and the audit.
#include <charconv>

#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

Json ChangesOf(const Workspace& workspace) {
  Json changes = Json::array();
  for (const Change& change : OrFail(workspace.Changes()))
    changes.push_back(Json::parse(change.ToJson()));
  return {{"changes", changes}};
}

// An empty list must not stand for everything, as no list does.
Workspace::Paths ChosenPaths(const Fields& fields) {
  if (fields["paths"] == Json::array()) FailOnField("paths", "left out, or not empty");
  return fields.Texts("paths");
}

std::optional<std::uint64_t> ReadPlace(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  std::uint64_t place = 0;
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, place);
  if (error != std::errc() || stop != end)
    FailOnField("after", "the 'next' of an earlier answer, or 0");
  return place;
}

}  // namespace

void ListAsks(const Request& request) {
  std::optional<std::string> session_id = request.exchange.Query("session_id");
  if (request.own_session != nullptr) session_id = request.Session()->session.id();
  Json list = Json::array();
  for (const WorkspacePtr& hosted :
       request.hosted ? std::vector{request.hosted} : request.service.registry.All()) {
    for (const PendingAsk& ask : hosted->workspace.Asks()) {
      if (session_id && session_id != ask.session_id) continue;
      list.push_back(Json::parse(ask.ToJson()));
      list.back()["workspace_id"] = hosted->record.id;
    }
  }
  request.Reply(list);
}

void AnswerAsk(const Request& request) {
  const Fields fields(request, {"answer", "scope", "by"});
  const std::string answer = fields.Text("answer").value_or("");
  const std::string scope = fields.Text("scope").value_or("once");
  if (answer != "allow" && answer != "deny") FailOnField("answer", "allow or deny");
  if (scope != "once" && (scope != "session" || answer == "deny"))
    FailOnField("scope", "once, or with allow, session");
  const AskAnswer allowed = scope == "once" ? AskAnswer::kAllowOnce : AskAnswer::kAllowSession;
  // All operators share one token, so the name is only their own word.
  const std::optional<std::string> name = fields.Text("by");
  OrFail(
      request.hosted->workspace.Answer(request.name, answer == "deny" ? AskAnswer::kDeny : allowed,
                                       name ? "operator: " + *name : "operator"),
      500);
  request.Reply({{"id", request.name}, {"answer", answer}, {"scope", scope}});
}

void GetChanges(const Request& request) {
  Workspace::Paths paths;
  for (const auto& [key, path] : request.exchange.query()) {
    if (key == "path") paths.push_back(path);
  }
  request.ReplyText(
      OrFail(request.hosted->workspace.Review(paths, {QueryFlag(request.exchange, "ignored")}))
          .ToJson());
}

void ApplyChanges(const Request& request) {
  const Fields fields(request, {"paths", "ignored", "merge", "force", "review"});
  if (fields.Text("review") == "") FailOnField("review", "left out, or not empty");
  const ApplyOptions options{fields.Flag("ignored"), fields.Flag("merge"), fields.Flag("force"),
                             fields.Text("review").value_or("")};
  OrFail(request.hosted->workspace.Apply(ChosenPaths(fields), options), 409);
  request.Reply(ChangesOf(request.hosted->workspace));
}

void DiscardChanges(const Request& request) {
  OrFail(request.hosted->workspace.Discard(ChosenPaths(Fields(request, {"paths"}))));
  request.Reply(ChangesOf(request.hosted->workspace));
}

void ListSnapshots(const Request& request) {
  Json list = Json::array();
  for (const std::string& name : request.hosted->workspace.Snapshots())
    list.push_back({{"name", name}});
  request.Reply(list);
}

void TakeSnapshot(const Request& request) {
  const std::string name = Fields(request, {"name"}).Text("name").value_or("");
  request.Reply({{"name", OrFail(request.hosted->workspace.Snapshot(name))}}, 201);
}

void RestoreSnapshot(const Request& request) {
  OrFail(request.hosted->workspace.Restore(request.name));
  request.Reply({{"name", request.name}});
}

void DropSnapshot(const Request& request) {
  OrFail(request.hosted->workspace.DropSnapshot(request.name));
  request.Reply({{"name", request.name}});
}

void GetAudit(const Request& request) {
  const std::optional<std::string> session_id = request.exchange.Query("session_id");
  const AuditLog::Page page =
      request.hosted->audit->Read(ReadPlace(request.exchange.Query("after")));
  Json records = Json::array();
  for (const std::string& text : page.records) {
    Json record = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    // A full disk or a crash can leave a part of a record.
    if (record.is_object() && (!session_id || record["session_id"] == *session_id))
      records.push_back(std::move(record));
  }
  request.Reply({{"records", records}, {"next", page.next}, {"more", page.has_more}});
}

}  // namespace shunt::server::http
