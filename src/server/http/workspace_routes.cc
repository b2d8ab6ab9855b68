// Making and removing workspaces and sessions.
#include "server/http/routes.h"
#include "server/http/tokens.h"

namespace shunt::server::http {
namespace {

Json Describe(const HostedWorkspace& hosted) {
  const Session& session = hosted.workspace.default_session();
  Json mounts = Json::array();
  for (const SessionDescription::Mount& mount : session.Describe().mounts) {
    mounts.push_back({{"path", mount.path}, {"writable", mount.writable}});
  }
  return {{"id", hosted.record.id},
          {"created_at", hosted.record.created_at},
          {"default_session_id", session.id()},
          {"mounts", mounts}};
}

Json Describe(const Session& session) {
  return {{"session_id", session.id()},
          {"agent_id", session.agent_id()},
          {"profile", session.profile()},
          {"cwd", session.cwd()}};
}

}  // namespace

void GetMetrics(const Request& request) {
  Service& service = request.service;
  request.exchange.Reply(
      200, "text/plain; version=0.0.4; charset=utf-8",
      service.registry.metrics().Text() +
          Metrics::Gauge("lines_running", "Lines that run or wait.",
                         service.usage[Scarce::kLines]) +
          Metrics::Gauge("connections", "Open connections.", service.listener.connection_count()) +
          Metrics::Gauge("workspaces", "Workspaces.", service.registry.All().size()));
}

void ListWorkspaces(const Request& request) {
  Json list = Json::array();
  for (const WorkspacePtr& hosted : request.service.registry.All())
    list.push_back(Describe(*hosted));
  request.Reply(list);
}

void CreateWorkspace(const Request& request) {
  const Fields fields(request, {"id", "config"});
  const Json& config = fields["config"];
  std::string text = "mode: exec";
  if (!config.is_null()) text = config.is_string() ? config.get<std::string>() : Dump(config);
  request.Reply(Describe(*request.service.registry.Create(fields.Text("id"), text)), 201);
}

void GetWorkspace(const Request& request) { request.Reply(Describe(*request.hosted)); }

void DeleteWorkspace(const Request& request) {
  request.service.registry.Delete(request.hosted);
  request.Reply({{"id", request.hosted->record.id}});
}

void ListSessions(const Request& request) {
  Json list = Json::array();
  for (const std::string& id : request.hosted->workspace.Sessions()) {
    // One that cannot be opened, as when its profile is gone, is still listed.
    const Expected<Session> found = request.hosted->workspace.FindSession(id);
    const SessionPtr held = found ? request.hosted->FindSession(id) : nullptr;
    list.push_back(held != nullptr ? Describe(held->session) : Json{{"session_id", id}});
  }
  request.Reply(list);
}

void CreateSession(const Request& request) {
  const Fields fields(request, {"agent_id", "profile"});
  const WorkspaceRecord& record = request.hosted->record;
  const SessionPtr made = request.hosted->NewSession(
      {fields.Text("agent_id").value_or(""), fields.Text("profile").value_or("")});
  Json description = Describe(made->session);
  description["token"] = SessionToken{record.id, made->session.id()}.Sign(record.secret);
  request.Reply(description, 201);
}

void GetSession(const Request& request) {
  request.Reply(Describe(request.Session(request.name)->session));
}

void DeleteSession(const Request& request) {
  if (request.name == request.hosted->workspace.default_session().id()) {
    throw Failure{409, "the default session lasts as long as its workspace"};
  }
  request.hosted->CloseSession(request.Session(request.name));
  request.Reply({{"session_id", request.name}});
}

}  // namespace shunt::server::http
