#include "server/http/router.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <ranges>

#include "server/http/assets.h"
#include "server/http/routes.h"
#include "server/http/tokens.h"

namespace shunt::server::http {
namespace {

enum class Who { kAnyone, kSession, kOperator };

struct Entry {
  std::string_view method;
  std::string_view path;
  Who who;
  void (*handle)(const Request&);
  std::string_view parameters = {};  // Of the query, between spaces.
};

void GetHealth(const Request& request) { request.Reply({{"status", "ok"}}); }

void GetAsset(const Request& request) {
  const std::string& path = request.exchange.path();
  const std::string name = path == "/" ? "console.html" : path.substr(path.rfind('/') + 1);
  const std::string type = name.ends_with(".json") ? "application/json"
                           : name.ends_with(".js") ? "text/javascript"
                                                   : "text/" + name.substr(name.find('.') + 1);
  request.exchange.Reply(200, type + "; charset=utf-8", std::string(Asset(name)));
}

using enum Who;

// clang-format off
constexpr Entry kRoutes[] = {
    {"GET", "/", kAnyone, GetAsset},
    {"GET", "/console.css", kAnyone, GetAsset},
    {"GET", "/console.js", kAnyone, GetAsset},
    {"GET", "/v1/openapi.json", kAnyone, GetAsset},
    {"GET", "/v1/health", kAnyone, GetHealth},
    {"GET", "/v1/metrics", kOperator, GetMetrics},
    {"GET", "/v1/asks", kOperator, ListAsks},
    {"GET", "/v1/workspaces", kOperator, ListWorkspaces},
    {"POST", "/v1/workspaces", kOperator, CreateWorkspace},
    {"GET", "/v1/workspaces/*", kOperator, GetWorkspace},
    {"DELETE", "/v1/workspaces/*", kOperator, DeleteWorkspace},
    {"GET", "/v1/workspaces/*/sessions", kOperator, ListSessions},
    {"POST", "/v1/workspaces/*/sessions", kOperator, CreateSession},
    {"GET", "/v1/workspaces/*/sessions/*", kSession, GetSession},
    {"DELETE", "/v1/workspaces/*/sessions/*", kOperator, DeleteSession},
    {"POST", "/v1/workspaces/*/shell", kSession, RunLine, "session_id stream"},
    {"POST", "/v1/workspaces/*/explain", kSession, ExplainLine, "session_id"},
    {"POST", "/v1/workspaces/*/cancel", kSession, CancelLine, "session_id"},
    {"GET", "/v1/workspaces/*/files", kSession, GetFile, "session_id path"},
    {"PUT", "/v1/workspaces/*/files", kSession, PutFile, "session_id path"},
    {"DELETE", "/v1/workspaces/*/files", kSession, DeleteFile, "session_id path"},
    {"POST", "/v1/workspaces/*/mcp", kSession, PostMcp, "session_id"},
    {"GET", "/v1/workspaces/*/asks", kSession, ListAsks, "session_id"},
    {"POST", "/v1/workspaces/*/asks/*", kOperator, AnswerAsk},
    {"GET", "/v1/workspaces/*/changes", kOperator, GetChanges, "path ignored"},
    {"POST", "/v1/workspaces/*/changes/apply", kOperator, ApplyChanges},
    {"POST", "/v1/workspaces/*/changes/discard", kOperator, DiscardChanges},
    {"GET", "/v1/workspaces/*/snapshots", kOperator, ListSnapshots},
    {"POST", "/v1/workspaces/*/snapshots", kOperator, TakeSnapshot},
    {"DELETE", "/v1/workspaces/*/snapshots/*", kOperator, DropSnapshot},
    {"POST", "/v1/workspaces/*/snapshots/*/restore", kOperator, RestoreSnapshot},
    {"GET", "/v1/workspaces/*/audit", kOperator, GetAudit, "session_id after"},
};
// clang-format on

std::vector<std::string_view> Parts(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator))
    parts.emplace_back(part.begin(), part.end());
  return parts;
}

// The route, and what stands for each of its stars.
std::pair<const Entry*, std::vector<std::string>> FindRoute(const Exchange& exchange) {
  const std::vector<std::string_view> given = Parts(exchange.path(), '/');
  std::vector<std::string_view> methods;
  for (const Entry& entry : kRoutes) {
    const std::vector<std::string_view> wanted = Parts(entry.path, '/');
    const auto fits = [](std::string_view a, std::string_view b) {
      return a == b || (a == "*" && !b.empty());
    };
    if (!std::ranges::equal(wanted, given, fits)) continue;
    methods.push_back(entry.method);
    if (entry.method == "GET") methods.emplace_back("HEAD");
    if (entry.method != (exchange.method() == "HEAD" ? "GET" : exchange.method())) continue;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (wanted[i] == "*") names.push_back(Unescape(given[i]));
    }
    return {&entry, names};
  }
  if (methods.empty()) throw Failure{404, "there is no such route; /v1/openapi.json lists them"};
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  throw Failure{405, "this route takes " + allowed, "Allow: " + allowed + "\r\n"};
}

bool IsSameName(const std::string& a, const std::string& b) {
  return strcasecmp(a.c_str(), b.c_str()) == 0;
}

// A page can only reach this server under a name of its own, by pointing that name here.
void CheckSource(const Options& options, const Exchange& exchange) {
  const std::string& host = exchange.host();
  const bool is_bracketed = host.starts_with('[');
  const std::string name =
      is_bracketed ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  in6_addr address{};
  const auto is_named = [&](const std::string& allowed) { return IsSameName(name, allowed); };
  if (inet_pton(is_bracketed ? AF_INET6 : AF_INET, name.c_str(), &address) != 1 &&
      !is_named("localhost") && !is_named(options.host) &&
      std::ranges::none_of(options.allowed_hosts, is_named)) {
    throw Failure{403, fmt::format("the host '{:.100}' is not this server's (--allow-host)", name)};
  }
  const std::optional<std::string> origin = exchange.Header("origin");
  if (origin && !IsSameName(*origin, "http://" + host) && !IsSameName(*origin, "https://" + host)) {
    throw Failure{403, "a page of another origin may not call this server"};
  }
}

[[noreturn]] void Challenge(const char* why) {
  throw Failure{401, why, "WWW-Authenticate: Bearer\r\n"};
}

// None for the operator's token.
std::optional<SessionToken> Authenticate(Registry& registry, const std::string& operator_token,
                                         const Exchange& exchange) {
  constexpr std::size_t kScheme = std::string_view("Bearer ").size();
  const std::string header = exchange.Header("authorization").value_or("");
  const bool is_given = IsSameName(header.substr(0, kScheme), "Bearer ");
  if (!is_given) Challenge("this needs the header Authorization: Bearer TOKEN");
  const std::string token = header.substr(kScheme);
  if (IsSameSecret(token, operator_token)) return std::nullopt;
  std::optional<SessionToken> signer = SessionToken::Parse(token);
  const WorkspacePtr hosted = signer ? registry.Find(signer->workspace_id) : nullptr;
  if (hosted == nullptr || !IsSameSecret(token, signer->Sign(hosted->record.secret)))
    Challenge("the token is not valid");
  return signer;
}

// A proxy may send the requests of many sessions on one connection, which then counts for the last.
void TrustConnection(const Request& request) {
  Wire& wire = request.exchange.wire();
  const std::shared_ptr<Claim> place = request.NewClaim(Scarce::kConnections);
  const auto* const earlier = static_cast<const Claim*>(wire.place().get());
  if (earlier != nullptr && earlier->session() == place->session()) return;
  place->Set(earlier != nullptr ? 0 : 1);
  place->Force(1);
  wire.Trust(place);
}

void Serve(Request request, const Entry* entry, const std::vector<std::string>& names,
           const std::optional<SessionToken>& token) {
  Service& service = request.service;
  Exchange& exchange = request.exchange;
  if (token) {
    request.hosted = service.registry.Find(token->workspace_id);
    if (request.hosted) request.own_session = request.hosted->FindSession(token->session_id);
    if (!request.own_session) Challenge("the token is not valid");
  }
  TrustConnection(request);
  if (request.own_session != nullptr) {
    if (entry->who == kOperator) throw Failure{403, "this needs the operator's token"};
    if (names.front() != request.hosted->record.id)
      throw Failure{403, "this token is another workspace's"};
  } else if (!names.empty()) {
    request.hosted = service.registry.Find(names.front());
    if (!request.hosted)
      throw Failure{404, fmt::format("there is no workspace '{}'", names.front())};
  }
  if (names.size() > 1) request.name = names.back();
  // A misspelt session_id would otherwise run a line on the default session.
  for (const auto& [key, value] : exchange.query()) {
    if (std::ranges::count(Parts(entry->parameters, ' '), key) > 0) continue;
    throw Failure{400, fmt::format("this route has no parameter '{:.100}'", key)};
  }
  // JSON is held as text, as values and as a line's options.
  exchange.ReadBody(service.options.most_body, request.NewClaim(Scarce::kBytes),
                    entry->handle == PutFile ? 1 : 3);
  entry->handle(request);
}

}  // namespace

Listener::Work Route(Service& service, const std::string& operator_token, Exchange& exchange) {
  CheckSource(service.options, exchange);
  auto [entry, names] = FindRoute(exchange);
  if (entry->who == kAnyone) {
    entry->handle({service, exchange});
    return nullptr;
  }
  return [&service, entry, names = std::move(names),
          token = Authenticate(service.registry, operator_token, exchange)](Exchange& asked) {
    Serve({service, asked}, entry, names, token);
  };
}

}  // namespace shunt::server::http
