// What concerns the server as a whole.
#include <fmt/format.h>

#include <thread>

#include "server/http/assets.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

// Each value changes whenever its subject does, whichever server changed it.
Json Versions(ServerStore& store, const std::string& workspace_id, AuditLog* audit) {
  Json versions{
      {"asks", Sha256(fmt::to_string(fmt::join(store.catalog().AskPlaces(), " "))).substr(0, 16)}};
  if (workspace_id.empty()) return versions;
  const std::optional<std::int64_t> revision = store.catalog().Revision(workspace_id);
  versions["workspace"] = revision && audit != nullptr
                              ? Json{{"revision", *revision}, {"audit", audit->extent().end}}
                              : Json();
  return versions;
}

}  // namespace

void GetAsset(const Request& request) {
  const std::string& path = request.exchange.path();
  const std::string name = path == "/" ? "console.html" : path.substr(path.rfind('/') + 1);
  if (Asset(name).empty()) throw Failure{404, "the console has no such file"};
  const std::string type = name.ends_with(".json") ? "application/json"
                           : name.ends_with(".js") ? "text/javascript"
                                                   : "text/" + name.substr(name.find('.') + 1);
  request.exchange.Reply(200, type + "; charset=utf-8", std::string(Asset(name)));
}

void GetHealth(const Request& request) { request.Reply({{"status", "ok"}}); }

void GetReadiness(const Request& request) {
  if (request.service.is_stopping) throw Unavailable("the server is stopping");
  try {
    if (const Membership* membership = request.service.store.membership()) membership->id();
  } catch (const store::StoreError&) {
    throw Unavailable("the database cannot be reached");  // The caller has shown no token.
  }
  GetHealth(request);
}

void GetMetrics(const Request& request) {
  Service& service = request.service;
  std::string text =
      service.metrics.Text() +
      Metrics::Gauge("lines_running", "Lines that run or wait.", service.usage[Scarce::kLines]) +
      Metrics::Gauge("connections", "Open connections.", service.listener.connection_count()) +
      Metrics::Gauge("workspaces_open", "Workspaces in memory.", service.registry.open_count()) +
      Metrics::Counter("forwarded_total", "Requests that a peer has answered.",
                       service.forwarder.count());
  try {
    text += Metrics::Gauge("workspaces", "Workspaces.", service.store.catalog().CountWorkspaces());
  } catch (const store::StoreError&) {
    // The others are of most use while the database is down.
  }
  request.exchange.Reply(200, "text/plain; version=0.0.4; charset=utf-8", std::move(text));
}

void StreamEvents(const Request& request) {
  constexpr std::chrono::milliseconds kBetweenLooks{200};
  constexpr std::chrono::seconds kLongestSilence{2};
  Service& service = request.service;
  Exchange& exchange = request.exchange;
  const std::string id = exchange.Query("workspace_id").value_or("");
  if (!id.empty() && !IsWorkspaceId(id)) FailOnField("workspace_id", "a workspace's id");
  AuditLogPtr audit;
  Json sent;
  for (Deadline due; !exchange.wire().is_gone(); std::this_thread::sleep_for(kBetweenLooks)) {
    if (Clock::now() >= due) {
      if (request.caller.named) LookUpCaller(service, exchange);
      // One with the same id may have taken its place.
      audit = !id.empty() && service.store.Find(id) ? service.store.Audit(id) : nullptr;
    }
    Json now = Versions(service.store, id, audit.get());
    if (now != sent || Clock::now() >= due) {
      if (!exchange.SendPart("text/event-stream", "data: " + Dump(now) + "\n\n")) break;
      sent = std::move(now);
    }
    if (Clock::now() >= due) due = After(kLongestSilence);
    if (service.is_stopping) break;
  }
  exchange.has_replied() ? exchange.EndParts() : exchange.wire().Break();
}

}  // namespace shunt::server::http
