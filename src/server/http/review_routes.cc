// What a person reviews: asks, changes and snapshots.
#include <algorithm>

#include "base/text/base_encoding.h"
#include "server/http/paging.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

constexpr std::size_t kLongestSnapshotName = 1024;

Json ChangesOf(const Workspace& workspace) {
  Json changes = Json::array();
  for (const Change& change : OrFail(workspace.Changes()))
    changes.push_back(Json::parse(change.ToJson()));
  return {{"changes", changes}};
}

std::string ChosenReview(const std::optional<std::string>& id) {
  if (id == "") FailOnField("review", "left out, or not empty");
  return id.value_or("");
}

std::string DecodePath(const std::string& encoded, std::string_view key) {
  std::string path;
  if (!kBase64.Decode(encoded, path)) FailOnField(key, "base64");
  return path;
}

// Operators who share one token have only their own word for a name.
std::string NameOf(const Caller& caller, std::optional<std::string> name = {}) {
  if (caller.named) name = caller.named->name;
  return caller.RoleName() + (name ? ": " + *name : "");
}

// An empty list must not stand for everything, as no list does.
Workspace::Paths ChosenPaths(const Fields& fields) {
  for (const char* key : {"paths", "paths_base64"}) {
    if (fields[key] == Json::array()) FailOnField(key, "left out, or not empty");
  }
  Workspace::Paths paths = fields.Texts("paths");
  for (const std::string& encoded : fields.Texts("paths_base64"))
    paths.push_back(DecodePath(encoded, "paths_base64"));
  return paths;
}

}  // namespace

void ListAllAsks(const Request& request) {
  Pager pager(request);
  for (const ListedAsk& ask : request.service.store.catalog().Asks(pager.wanted()))
    pager.Add(ask.place, [&] { return ask.json; });
  pager.Reply();
}

void ListAsks(const Request& request) {
  std::optional<std::string> session_id = request.exchange.Query("session_id");
  if (request.own_session != nullptr) session_id = request.Session()->session.id();
  std::vector<ListedAsk> asks;
  for (const PendingAsk& ask : request.hosted->workspace.Asks()) {
    if (!session_id || session_id == ask.session_id)
      asks.push_back(ListAsk(request.hosted->record.id, ask));
  }
  std::ranges::sort(asks, {}, &ListedAsk::place);
  Pager pager(request);
  for (const ListedAsk& ask : asks) pager.Add(ask.place, [&] { return ask.json; });
  pager.Reply();
}

void AnswerAsk(const Request& request) {
  const Fields fields(request, {"answer", "scope", "by"});
  const std::string answer = fields.Text("answer").value_or("");
  const std::string scope = fields.Text("scope").value_or("once");
  if (answer != "allow" && answer != "deny") FailOnField("answer", "allow or deny");
  if (scope != "once" && (scope != "session" || answer == "deny"))
    FailOnField("scope", "once, or with allow, session");
  const AskAnswer allowed = scope == "once" ? AskAnswer::kAllowOnce : AskAnswer::kAllowSession;
  OrFail(
      request.hosted->workspace.Answer(request.name, answer == "deny" ? AskAnswer::kDeny : allowed,
                                       NameOf(request.caller, fields.Text("by"))),
      500);
  request.Reply({{"id", request.name}, {"answer", answer}, {"scope", scope}});
}

void GetChanges(const Request& request) {
  Workspace::Paths paths;
  for (const auto& [key, path] : request.exchange.query()) {
    if (key == "path") paths.push_back(path);
    if (key == "path_base64") paths.push_back(DecodePath(path, key));
  }
  const Exchange& exchange = request.exchange;
  const ReviewOptions options{.ignored = QueryFlag(exchange, "ignored"),
                              .omits_diff = exchange.Query("diff") && !QueryFlag(exchange, "diff"),
                              .same_as = ChosenReview(exchange.Query("review"))};
  request.ReplyText(OrFail(request.hosted->workspace.Review(paths, options)).ToJson());
}

void ApplyChanges(const Request& request) {
  const Fields fields(request, {"paths", "paths_base64", "ignored", "merge", "force", "review"});
  const ApplyOptions options{fields.Flag("ignored"), fields.Flag("merge"),
                             fields.Flag("force"),   ChosenReview(fields.Text("review")),
                             std::nullopt,           NameOf(request.caller)};
  OrFail(request.hosted->workspace.Apply(ChosenPaths(fields), options), 409);
  request.Reply(ChangesOf(request.hosted->workspace));
}

void DiscardChanges(const Request& request) {
  const Fields fields(request, {"paths", "paths_base64", "review"});
  OrFail(request.hosted->workspace.Discard(ChosenPaths(fields), ChosenReview(fields.Text("review")),
                                           NameOf(request.caller)));
  request.Reply(ChangesOf(request.hosted->workspace));
}

void ListSnapshots(const Request& request) {
  const std::vector<std::string> names = request.hosted->workspace.Snapshots();
  Pager pager(request);
  for (std::size_t i = 0; i < names.size(); ++i)
    pager.Add(fmt::format("{:09}", i), [&] { return Dump({{"name", names[i]}}); });
  pager.Reply();
}

void TakeSnapshot(const Request& request) {
  const std::string name = Fields(request, {"name"}).Text("name").value_or("");
  if (name.size() > kLongestSnapshotName) FailOnField("name", "at most 1024 bytes");
  request.Reply({{"name", OrFail(request.hosted->workspace.Snapshot(name))}}, 201);
}

void RestoreSnapshot(const Request& request) {
  OrFail(request.hosted->workspace.Restore(request.name, NameOf(request.caller)));
  request.Reply({{"name", request.name}});
}

void DropSnapshot(const Request& request) {
  OrFail(request.hosted->workspace.DropSnapshot(request.name));
  request.Reply({{"name", request.name}});
}

}  // namespace shunt::server::http
