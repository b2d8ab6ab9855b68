// Making and removing workspaces and sessions.
#include <filesystem>

#include "server/http/paging.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

Json LifetimeOrNull(double seconds) { return seconds != 0 ? Json(seconds) : Json(); }

Json Describe(const WorkspaceRecord& record) {
  Json description{{"id", record.id},
                   {"created_at", record.created_at},
                   {"idle_lifetime", LifetimeOrNull(record.idle_lifetime)},
                   {"default_session_id", ""},
                   {"mounts", Json::array()}};
  if (record.description.is_object()) description.update(record.description);
  return description;
}

Json Describe(HostedWorkspace& hosted, const Session& session) {
  return {{"session_id", session.id()},
          {"agent_id", session.agent_id()},
          {"profile", session.profile()},
          {"cwd", session.cwd()},
          {"idle_lifetime", LifetimeOrNull(hosted.terms.Lifetime(session.id()))}};
}

[[noreturn]] void FailOnRace() { throw Unavailable("another server has just taken the workspace"); }

}  // namespace

void AddWorkspace(const Request& request, const NewWorkspace& wanted,
                  const std::function<WorkspacePtr(WorkspaceRecord, const LeasePtr&)>& make) {
  constexpr std::size_t kIdLength = 12;
  Service& service = request.service;
  const std::optional<KeyedRequest>& keyed = request.keyed;
  const std::string id =
      wanted.id.value_or((keyed ? keyed->key : NewSecret()).substr(0, kIdLength));
  if (!IsWorkspaceId(id)) throw Failure{400, "an id has 1 to 64 letters, digits, '-' and '_'"};
  const std::string origin = keyed ? Sha256(keyed->key + keyed->digest) : "";
  const WorkspacePtr made = service.registry.Create(id, [&](const LeasePtr& lease) {
    WorkspaceRecord record = service.opener.NewRecord(id, wanted.config, wanted.directory);
    record.idle_lifetime = wanted.idle_lifetime.value_or(service.options.workspace_lifetime);
    record.origin = origin;
    return make(std::move(record), lease);
  });
  if (made != nullptr) return request.Reply(Describe(made->record), 201);
  if (keyed) {
    const std::optional<ServerStore::Found> found = service.store.Find(id);
    if (!found) throw Unavailable(fmt::format("another server is making workspace '{}'", id));
    if (found->record.origin == origin) return request.Reply(Describe(found->record), 201);
  }
  throw Failure{409, fmt::format("there is a workspace '{}' already", id)};
}

void ListWorkspaces(const Request& request) {
  Pager pager(request);
  for (const WorkspaceRecord& record : request.service.store.catalog().Workspaces(pager.wanted()))
    pager.Add(record.id, [&] { return Dump(Describe(record)); });
  pager.Reply();
}

void CreateWorkspace(const Request& request) {
  const Fields fields(request, {"id", "config", "idle_lifetime"});
  const Json& config = fields["config"];
  std::string text = "mode: exec";
  if (!config.is_null()) text = config.is_string() ? config.get<std::string>() : Dump(config);
  AddWorkspace(
      request,
      {fields.Text("id"), text, std::filesystem::current_path(), fields.Seconds("idle_lifetime")},
      [&](WorkspaceRecord record, const LeasePtr& lease) {
        return request.service.opener.Open(std::move(record), lease);
      });
}

void ForkWorkspace(const Request& request) {
  const Fields fields(request, {"id", "snapshot", "idle_lifetime"});
  const Opener& opener = request.service.opener;
  const HostedWorkspace& original = *request.hosted;
  AddWorkspace(request,
               {fields.Text("id"), opener.ConfigOf(original.record), original.record.directory,
                fields.Seconds("idle_lifetime")},
               [&](WorkspaceRecord record, const LeasePtr& lease) {
                 return opener.Fork(original, fields.Text("snapshot").value_or(""),
                                    std::move(record), lease);
               });
}

void GetWorkspace(const Request& request) { request.Reply(Describe(request.record)); }

void DeleteWorkspace(const Request& request) {
  if (!request.service.registry.Delete(request.record.id)) FailOnRace();
  request.Reply({{"id", request.record.id}});
}

void AdoptFolders(const Request& request) {
  const WorkspacePtr hosted = request.service.registry.Open(request.record.id, /*adopts=*/true);
  if (hosted == nullptr) FailOnRace();
  request.Reply(Describe(hosted->record));
}

void ListSessions(const Request& request) {
  HostedWorkspace& hosted = *request.hosted;
  Pager pager(request);
  for (const std::string& id : hosted.workspace.Sessions()) {
    pager.Add(id, [&] {
      // One that cannot be opened, as when its profile is gone, is still listed.
      const Expected<Session> found = hosted.workspace.FindSession(id);
      const SessionPtr held = found ? hosted.FindSession(id) : nullptr;
      return Dump(held != nullptr ? Describe(hosted, held->session) : Json{{"session_id", id}});
    });
  }
  pager.Reply();
}

void CreateSession(const Request& request) {
  const Fields fields(request, {"agent_id", "profile", "idle_lifetime", "expires_in"});
  const std::optional<double> expires_in = fields.Seconds("expires_in");
  const SessionPtr made = request.hosted->NewSession(
      {fields.Text("agent_id").value_or(""), fields.Text("profile").value_or("")},
      fields.Seconds("idle_lifetime").value_or(request.service.options.session_lifetime));
  Json description = Describe(*request.hosted, made->session);
  description.update(IssueSessionToken(request, made->session.id(), expires_in));
  request.Reply(description, 201);
}

void GetSession(const Request& request) {
  request.Reply(Describe(*request.hosted, request.Session(request.name)->session));
}

void DeleteSession(const Request& request) {
  if (request.name == request.hosted->workspace.default_session().id()) {
    throw Failure{409, "the default session lasts as long as its workspace"};
  }
  request.hosted->CloseSession(request.Session(request.name)->session.id());
  request.Reply({{"session_id", request.name}});
}

}  // namespace shunt::server::http
