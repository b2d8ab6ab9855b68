#include "server/http/dispatch.h"

#include <algorithm>
#include <thread>

#include "base/scope_exit.h"
#include "base/text/text.h"
#include "server/http/router.h"
#include "server/http/routes.h"
#include "server/http/server_receipts.h"

namespace shunt::server::http {
namespace {

using Needs = Route::Needs;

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

void CheckRole(const Caller& caller, const Route& route, const std::string& workspace_id) {
  if ((route.roles & caller.role) == 0) {
    throw Failure{403, (route.roles & Caller::kReviewer) != 0
                           ? "this needs an operator's or a reviewer's token"
                           : "this needs the operator's token"};
  }
  if (caller.session && caller.session->workspace_id != workspace_id)
    throw Failure{403, "this token is another workspace's"};
}

void ReadRequest(const Request& request, const Route& route) {
  Exchange& exchange = request.exchange;
  if (exchange.has_body()) return;
  TrustConnection(request);
  // A misspelt session_id would otherwise run a line on the default session.
  for (const auto& [key, value] : exchange.query()) {
    if (!key.empty() && std::ranges::count(Split(route.parameters, ' '), key) > 0) continue;
    throw Failure{400, fmt::format("this route has no parameter '{:.100}'", key)};
  }
  if (route.handle == ImportWorkspace) return;
  // JSON is held as text, as values and as a line's options.
  exchange.ReadBody(request.service.options.most_body, request.NewClaim(Scarce::kBytes),
                    route.handle == PutFile ? 1 : 3);
}

// A request that has a receipt is answered here.
void CommitBeforeReply(const Request& request, const Route& route) {
  const WorkspacePtr& hosted = request.hosted;
  Exchange& exchange = request.exchange;
  if (!request.keyed) {
    return exchange.BeforeReply([hosted](const Response& /*response*/) { hosted->Save(); },
                                /*wants_parts=*/false);
  }
  Journal& journal = *hosted->journal;
  journal.Check();
  if (std::optional<Response> earlier =
          journal.receipts.Begin(*journal.lease->tables(), *request.keyed))
    return exchange.Reply(*std::move(earlier));
  const auto commit = [hosted, keyed = *request.keyed](const Response& response) {
    Receipts& receipts = hosted->journal->receipts;
    const ScopeExit end([&] { receipts.End(keyed); });
    hosted->Save([&](store::TableWriter& tables) { receipts.Put(tables, keyed, response); });
  };
  exchange.BeforeReply(commit, /*wants_parts=*/true);
  if (journal.acts_outside || route.handle == ApplyChanges)
    journal.Commit([&](store::TableWriter& tables) { journal.receipts.MarkUnanswered(tables); });
}

void ServeHere(Request& request, const Route& route) {
  if (const std::optional<SessionToken>& token = request.caller.session) {
    request.own_session = request.hosted->UseSession(token->session_id);
    if (request.own_session == nullptr) Challenge();
    if (token->generation != request.hosted->terms.Generation(token->session_id))
      Challenge("the token has been revoked");
  }
  ReadRequest(request, route);
  if (route.needs == Needs::kWorkspace) {
    request.keyed = KeyOf(request);
    CommitBeforeReply(request, route);
  } else {
    KeepResponseInCatalog(request);
  }
  if (request.exchange.has_replied()) return;
  const ScopeExit revise([&] {
    if (route.needs == Needs::kWorkspace && route.method != "GET" &&
        (route.roles & Caller::kSession) == 0)
      request.hosted->Revise();
  });
  route.handle(request);
}

Expected<void> Forward(const Request& request, const Route& route, const Peer& peer) {
  Service& service = request.service;
  if (request.exchange.Header(kAddresseeHeader))
    throw Failure{kMisdirectedStatus, "this server does not have the workspace"};
  ReadRequest(request, route);
  // A full server must still pass on a cancellation, or the answer to an ask.
  std::shared_ptr<Claim> line;
  if (route.handle == RunLine || route.handle == ExplainLine) line = request.ClaimLine();
  if (line != nullptr || route.handle == GetFile)
    request.exchange.bytes().Set(request.exchange.bytes().amount());
  return service.forwarder.Forward(*service.store.membership(), peer, request.exchange);
}

// An error says why the request has to wait for the workspace to settle on a server.
Expected<void> TryServing(Request& request, const Route& route, const std::string& id) {
  Service& service = request.service;
  Membership* const membership = service.store.membership();
  if (membership != nullptr) {
    const std::string own_id = membership->id();
    if (request.exchange.Header(kAddresseeHeader).value_or(own_id) != own_id)
      throw Failure{kMisdirectedStatus, "this is another server"};
  }
  if (route.needs == Needs::kWorkspace) request.hosted = service.registry.FindOpen(id);
  if (request.hosted == nullptr) {
    std::optional<ServerStore::Found> found =
        IsWorkspaceId(id) ? service.store.Find(id) : std::nullopt;
    if (!found && request.caller.session) Challenge();
    if (!found) throw Failure{404, fmt::format("there is no workspace '{}'", id)};
    std::optional<Peer> peer = found->owner;
    if (!peer && route.needs == Needs::kWorkspace && membership && membership->is_leaving())
      peer = membership->NextPeer();
    if (peer && route.needs != Needs::kRecord)
      return Within("the server at " + peer->url, Forward(request, route, *peer));
    request.record = std::move(found->record);
    if (route.needs == Needs::kWorkspace) {
      request.hosted = service.registry.Open(id);
      if (request.hosted == nullptr) return Fail("another server has just taken it");
    }
  }
  ServeHere(request, route);
  return {};
}

void Serve(Request request, const Route& route, const std::vector<std::string>& names) {
  // Longer than a dead server's lease.
  constexpr std::chrono::seconds kPatience{14};
  constexpr std::chrono::milliseconds kLongestPause{200};
  request.exchange.caller = request.caller.Id();
  CheckRole(request.caller, route, names.empty() ? "" : names.front());
  if (request.caller.session)
    request.usage = request.service.session_usages.Of(request.exchange.caller);
  if (names.size() > (route.needs == Needs::kNothing ? 0 : 1)) request.name = names.back();
  if (route.needs != Needs::kWorkspace && route.method != "GET") {
    ReadRequest(request, route);
    request.keyed = KeyOf(request);
    if (ReplayFromCatalog(request)) return;
  }
  if (route.needs == Needs::kNothing) return ServeHere(request, route);
  std::optional<Deadline> until;
  for (std::chrono::milliseconds pause{2};; pause = std::min(2 * pause, kLongestPause)) {
    const Expected<void> served = TryServing(request, route, names.front());
    if (served) return;
    if (!until) until = After(kPatience);
    if (Clock::now() >= *until || request.exchange.wire().is_gone()) {
      throw Unavailable(fmt::format("workspace '{}' cannot be reached (--advertise): {}",
                                    names.front(), served.error().Message()));
    }
    std::this_thread::sleep_for(pause);
  }
}

// Nobody without a token may take more than so many of the server's threads.
std::shared_ptr<void> CountUnchecked(Service& service) {
  constexpr int kMostUnchecked = 1024;
  std::shared_ptr<void> counted(&service, [&service](void*) { --service.unchecked_tokens; });
  if (++service.unchecked_tokens <= kMostUnchecked) return counted;
  throw Failure{429, "too many tokens are being checked", "Retry-After: 1\r\n"};
}

}  // namespace

Listener::Work Dispatch(Service& service, Exchange& exchange) {
  if (service.is_stopping) exchange.wire().CloseAfterwards();
  CheckSource(service.options, exchange);
  auto [route, names] = FindRoute(exchange);
  if (route->roles == 0) {
    route->handle({service, exchange});
    return nullptr;
  }
  service.last_request = Clock::now();
  std::optional<Caller> caller = RecognizeCaller(service, exchange);
  std::shared_ptr<void> unchecked = caller ? nullptr : CountUnchecked(service);
  return [&service, route, names = std::move(names), caller = std::move(caller),
          unchecked = std::move(unchecked)](Exchange& asked) mutable {
    if (!caller) caller = LookUpCaller(service, asked);
    unchecked.reset();
    Serve({service, asked, *std::move(caller)}, *route, names);
  };
}

}  // namespace shunt::server::http
