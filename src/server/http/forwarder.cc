#include "server/http/forwarder.h"

#include <algorithm>
#include <array>

#include "base/text/unicode.h"

namespace shunt::server::http {
namespace {

using shunt::http::Connection;
using shunt::http::HttpResponse;

// The peer closes a connection after twice as long, and must not do so as it is being used.
constexpr std::chrono::seconds kLongestIdle{30};
constexpr std::size_t kMostIdle = 64;

shunt::http::HttpRequest RequestFor(const Peer& peer, const Exchange& exchange) {
  shunt::http::HttpRequest request{exchange.method() == "HEAD" ? "GET" : exchange.method(),
                                   peer.url + exchange.target(),
                                   {{kAddresseeHeader, peer.id}, {"accept", ""}, {"expect", ""}},
                                   exchange.body()};
  for (const auto& [name, value] : exchange.wire().head().headers) {
    if (name == "authorization" || name == "accept" || name == "idempotency-key" ||
        name.starts_with("mcp-"))
      request.headers[name] = value;
  }
  return request;
}

void CopyHeaders(const HttpResponse& response, Exchange& exchange) {
  constexpr std::array kPassed{
      "Allow",          "Content-Disposition", "Idempotent-Replayed", "Link",
      "Mcp-Session-Id", "Retry-After",         "WWW-Authenticate"};
  for (const char* name : kPassed) {
    const std::string value = response.Header(ToLower(name));
    if (!value.empty()) exchange.AddHeader(name, value);
  }
}

// Until the response is complete, or the client has gone.
Expected<void> Relay(Membership& membership, const Peer& peer, Connection& connection,
                     Exchange& exchange) {
  constexpr std::chrono::milliseconds kMoment{100};
  constexpr std::chrono::milliseconds kBetweenChecks{500};
  HttpResponse& response = connection.response();
  Deadline next_check = After(kBetweenChecks);
  while (!response.complete) {
    SHUNT_TRY(connection.Poll(After(kMoment)));
    if (response.status == 200 && !response.headers.contains("content-length")) {
      if (!exchange.has_replied()) CopyHeaders(response, exchange);
      if (!exchange.SendPart(response.Header("content-type"), std::exchange(response.body, {})))
        return {};
    }
    if (response.complete) break;
    if (exchange.wire().is_gone() && !exchange.Header("idempotency-key")) return {};
    if (Clock::now() < next_check) continue;
    if (!membership.IsMember(peer.id)) return Fail("its lease has ended");
    next_check = After(kBetweenChecks);
  }
  return {};
}

}  // namespace

Forwarder::ConnectionPtr Forwarder::Take(const Peer& peer) {
  std::unique_lock lock(mutex_);
  for (auto& [id, connections] : idle_)
    std::erase_if(connections, [now = Clock::now()](const Idle& idle) { return idle.until < now; });
  std::erase_if(idle_, [](const auto& of_peer) { return of_peer.second.empty(); });
  if (const auto found = idle_.find(peer.id); found != idle_.end()) {
    ConnectionPtr kept = std::move(found->second.back().connection);
    found->second.pop_back();
    return kept;
  }
  lock.unlock();
  Expected<ConnectionPtr> made =
      Connection::Make({.pinned_key = peer.key_pin, .ignores_proxies = true});
  if (!made) throw Unavailable(made.error().Message());
  return *std::move(made);
}

void Forwarder::GiveBack(const Peer& peer, ConnectionPtr connection) {
  const std::lock_guard lock(mutex_);
  std::vector<Idle>& connections = idle_[peer.id];
  if (connections.size() < kMostIdle)
    connections.push_back({std::move(connection), After(kLongestIdle)});
}

Expected<void> Forwarder::Forward(Membership& membership, const Peer& peer, Exchange& exchange) {
  ConnectionPtr connection = Take(peer);
  connection->Start(RequestFor(peer, exchange));
  const Expected<void> relayed = Relay(membership, peer, *connection, exchange);
  if (!relayed) {
    const bool may_repeat = !connection->has_sent() || exchange.method() == "GET" ||
                            exchange.method() == "HEAD" || exchange.Header("idempotency-key");
    if (may_repeat && !exchange.has_replied()) return relayed;
    throw Failure{502, fmt::format("the server at {} has failed, and the request may have had an "
                                   "effect: {}",
                                   peer.url, relayed.error().Message())};
  }
  HttpResponse& response = connection->response();
  if (response.status == 401 && exchange.caller == "operator")
    throw Failure{500, fmt::format("the server at {} has another SHUNT_TOKEN", peer.url)};
  const bool is_misdirected = response.status == kMisdirectedStatus;
  if (exchange.has_replied()) {
    response.complete || exchange.method() == "HEAD" ? exchange.EndParts()
                                                     : exchange.wire().Break();
  } else if (!response.complete) {
    exchange.wire().Break();
  } else if (!is_misdirected) {
    CopyHeaders(response, exchange);
    exchange.Reply(response.status, response.Header("content-type"), std::move(response.body));
  }
  if (response.complete) GiveBack(peer, std::move(connection));
  if (is_misdirected) return Fail("it does not take the workspace");
  ++count_;
  return {};
}

}  // namespace shunt::server::http
