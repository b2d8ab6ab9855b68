// What a person reviews: asks, changes and snapshots.
#include <algorithm>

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

// An empty list must not stand for everything, as no list does.
Workspace::Paths ChosenPaths(const Fields& fields) {
  if (fields["paths"] == Json::array()) FailOnField("paths", "left out, or not empty");
  return fields.Texts("paths");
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
  // Operators who share one token have only their own word for a name.
  std::optional<std::string> name = fields.Text("by");
  if (request.caller.named) name = request.caller.named->name;
  OrFail(
      request.hosted->workspace.Answer(request.name, answer == "deny" ? AskAnswer::kDeny : allowed,
                                       request.caller.RoleName() + (name ? ": " + *name : "")),
      500);
  request.Reply({{"id", request.name}, {"answer", answer}, {"scope", scope}});
}

void GetChanges(const Request& request) {
  Workspace::Paths paths;
  for (const auto& [key, path] : request.exchange.query()) {
    if (key == "path") paths.push_back(path);
  }
  const Exchange& exchange = request.exchange;
  const ReviewOptions options{.ignored = QueryFlag(exchange, "ignored"),
                              .omits_diff = exchange.Query("diff") && !QueryFlag(exchange, "diff"),
                              .same_as = ChosenReview(exchange.Query("review"))};
  request.ReplyText(OrFail(request.hosted->workspace.Review(paths, options)).ToJson());
}

void ApplyChanges(const Request& request) {
  const Fields fields(request, {"paths", "ignored", "merge", "force", "review"});
  const ApplyOptions options{fields.Flag("ignored"), fields.Flag("merge"), fields.Flag("force"),
                             ChosenReview(fields.Text("review"))};
  OrFail(request.hosted->workspace.Apply(ChosenPaths(fields), options), 409);
  request.Reply(ChangesOf(request.hosted->workspace));
}

void DiscardChanges(const Request& request) {
  const Fields fields(request, {"paths", "review"});
  OrFail(
      request.hosted->workspace.Discard(ChosenPaths(fields), ChosenReview(fields.Text("review"))));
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
  OrFail(request.hosted->workspace.Restore(request.name));
  request.Reply({{"name", request.name}});
}

void DropSnapshot(const Request& request) {
  OrFail(request.hosted->workspace.DropSnapshot(request.name));
  request.Reply({{"name", request.name}});
}

}  // namespace shunt::server::http
