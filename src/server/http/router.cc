#include "server/http/router.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

using enum Route::Needs;

constexpr unsigned kAnyone = 0;
constexpr unsigned kOperators = Caller::kOperator;
constexpr unsigned kPeople = kOperators | Caller::kReviewer;
constexpr unsigned kAgents = kOperators | Caller::kSession;
constexpr unsigned kEveryone = kPeople | kAgents;

// clang-format off
constexpr Route kRoutes[] = {
    {"GET", "/", kAnyone, kNothing, GetAsset},
    {"GET", "/console/*", kAnyone, kNothing, GetAsset},
    {"GET", "/v1/openapi.json", kAnyone, kNothing, GetAsset},
    {"GET", "/v1/health", kAnyone, kNothing, GetHealth},
    {"GET", "/v1/ready", kAnyone, kNothing, GetReadiness},
    {"GET", "/v1/metrics", kOperators, kNothing, GetMetrics},
    {"GET", "/v1/whoami", kPeople, kNothing, GetCaller},
    {"GET", "/v1/tokens", kOperators, kNothing, ListTokens, "after limit"},
    {"POST", "/v1/tokens", kOperators, kNothing, CreateToken},
    {"DELETE", "/v1/tokens/*", kOperators, kNothing, RevokeToken},
    {"GET", "/v1/events", kPeople, kNothing, StreamEvents, "workspace_id"},
    {"GET", "/v1/asks", kPeople, kNothing, ListAllAsks, "after limit"},
    {"GET", "/v1/workspaces", kPeople, kNothing, ListWorkspaces, "after limit"},
    {"POST", "/v1/workspaces", kOperators, kNothing, CreateWorkspace},
    {"POST", "/v1/import", kOperators, kNothing, ImportWorkspace, "id like idle_lifetime"},
    {"GET", "/v1/workspaces/*", kPeople, kRecord, GetWorkspace},
    {"DELETE", "/v1/workspaces/*", kOperators, kNoPeer, DeleteWorkspace},
    {"POST", "/v1/workspaces/*/adopt-folders", kOperators, kNoPeer, AdoptFolders},
    {"POST", "/v1/workspaces/*/fork", kOperators, kWorkspace, ForkWorkspace},
    {"GET", "/v1/workspaces/*/export", kOperators, kWorkspace, ExportWorkspace},
    {"GET", "/v1/workspaces/*/sessions", kPeople, kWorkspace, ListSessions, "after limit"},
    {"POST", "/v1/workspaces/*/sessions", kOperators, kWorkspace, CreateSession},
    {"GET", "/v1/workspaces/*/sessions/*", kEveryone, kWorkspace, GetSession},
    {"DELETE", "/v1/workspaces/*/sessions/*", kOperators, kWorkspace, DeleteSession},
    {"POST", "/v1/workspaces/*/sessions/*/tokens", kOperators, kWorkspace, CreateSessionToken},
    {"DELETE", "/v1/workspaces/*/sessions/*/tokens", kOperators, kWorkspace, RevokeSessionTokens},
    {"POST", "/v1/workspaces/*/shell", kAgents, kWorkspace, RunLine, "session_id stream"},
    {"POST", "/v1/workspaces/*/explain", kEveryone, kWorkspace, ExplainLine, "session_id"},
    {"POST", "/v1/workspaces/*/cancel", kEveryone, kWorkspace, CancelLine, "session_id line_id"},
    {"GET", "/v1/workspaces/*/running", kPeople, kWorkspace, ListRunningLines},
    {"GET", "/v1/workspaces/*/files", kEveryone, kWorkspace, GetFile, "session_id path"},
    {"PUT", "/v1/workspaces/*/files", kAgents, kWorkspace, PutFile, "session_id path"},
    {"DELETE", "/v1/workspaces/*/files", kAgents, kWorkspace, DeleteFile, "session_id path"},
    {"POST", "/v1/workspaces/*/mcp", kAgents, kWorkspace, PostMcp, "session_id"},
    {"GET", "/v1/workspaces/*/asks", kEveryone, kWorkspace, ListAsks, "session_id after limit"},
    {"POST", "/v1/workspaces/*/asks/*", kPeople, kWorkspace, AnswerAsk},
    {"GET", "/v1/workspaces/*/changes", kPeople, kWorkspace, GetChanges, "path path_base64 ignored diff review"},
    {"POST", "/v1/workspaces/*/changes/apply", kPeople, kWorkspace, ApplyChanges},
    {"POST", "/v1/workspaces/*/changes/discard", kPeople, kWorkspace, DiscardChanges},
    {"GET", "/v1/workspaces/*/snapshots", kPeople, kWorkspace, ListSnapshots, "after limit"},
    {"POST", "/v1/workspaces/*/snapshots", kOperators, kWorkspace, TakeSnapshot},
    {"DELETE", "/v1/workspaces/*/snapshots/*", kOperators, kWorkspace, DropSnapshot},
    {"POST", "/v1/workspaces/*/snapshots/*/restore", kOperators, kWorkspace, RestoreSnapshot},
    {"GET", "/v1/workspaces/*/audit", kPeople, kRecord, GetAudit, "session_id after"},
    {"GET", "/v1/workspaces/*/history", kPeople, kRecord, GetHistory, "before after limit event agent_id session_id line_id outcome runtime since until text"},
    {"GET", "/v1/workspaces/*/history/*", kPeople, kRecord, GetHistoryRecord},
};
// clang-format on

}  // namespace

std::pair<const Route*, std::vector<std::string>> FindRoute(const Exchange& exchange) {
  const std::vector<std::string_view> given = Split(exchange.path(), '/');
  std::vector<std::string_view> methods;
  for (const Route& route : kRoutes) {
    const std::vector<std::string_view> wanted = Split(route.path, '/');
    const auto fits = [](std::string_view a, std::string_view b) {
      return a == b || (a == "*" && !b.empty());
    };
    if (!std::ranges::equal(wanted, given, fits)) continue;
    methods.push_back(route.method);
    if (route.method == "GET") methods.emplace_back("HEAD");
    if (route.method != (exchange.method() == "HEAD" ? "GET" : exchange.method())) continue;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] == "*") names.push_back(Unescape(given[i]));
    }
    return {&route, names};
  }
  if (methods.empty()) throw Failure{404, "there is no such route; /v1/openapi.json lists them"};
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  throw Failure{405, "this route takes " + allowed, "Allow: " + allowed + "\r\n"};
}

}  // namespace shunt::server::http
