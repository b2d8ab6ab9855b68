#include "server/http/access.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "base/unix_time.h"

namespace shunt::server::http {
namespace {

bool IsSameName(const std::string& a, const std::string& b) {
  return strcasecmp(a.c_str(), b.c_str()) == 0;
}

std::string TokenOf(const Exchange& exchange) {
  constexpr std::size_t kScheme = std::string_view("Bearer ").size();
  const std::string header = exchange.Header("authorization").value_or("");
  if (!IsSameName(header.substr(0, kScheme), "Bearer "))
    Challenge("this needs the header Authorization: Bearer TOKEN");
  return header.substr(kScheme);
}

void CheckExpiry(std::int64_t expires_at) {
  if (expires_at != 0 && expires_at <= UnixMilliseconds()) Challenge("the token has expired");
}

Caller CheckSignature(const std::string& token, const SessionToken& claimed,
                      const std::string& secret) {
  if (!IsSameSecret(token, claimed.Sign(secret))) Challenge();
  CheckExpiry(claimed.expires_at);
  return {.role = Caller::kSession, .session = claimed};
}

}  // namespace

std::string Caller::Id() const {
  if (session) return fmt::format("session {}/{}", session->workspace_id, session->session_id);
  return named ? fmt::format("{} {}", named->role, named->id) : "operator";
}

const char* Caller::RoleName() const {
  return role == kOperator ? "operator" : role == kReviewer ? "reviewer" : "session";
}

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

void Challenge(const char* why) { throw Failure{401, why, "WWW-Authenticate: Bearer\r\n"}; }

std::optional<Caller> RecognizeCaller(Service& service, const Exchange& exchange) {
  const std::string token = TokenOf(exchange);
  if (IsSameSecret(token, service.options.token)) return Caller();
  const std::optional<SessionToken> claimed = SessionToken::Parse(token);
  if (!claimed) {
    if (!IdOfNamedToken(token)) Challenge();
    return std::nullopt;
  }
  if (const std::optional<std::string> secret = service.registry.SecretOf(claimed->workspace_id))
    return CheckSignature(token, *claimed, *secret);
  if (!service.store.is_durable()) Challenge();
  return std::nullopt;
}

Caller LookUpCaller(Service& service, const Exchange& exchange) {
  const std::string token = TokenOf(exchange);
  if (const std::optional<SessionToken> claimed = SessionToken::Parse(token)) {
    const std::optional<ServerStore::Found> found = service.store.Find(claimed->workspace_id);
    if (!found) Challenge();
    return CheckSignature(token, *claimed, found->record.secret);
  }
  std::optional<NamedToken> named =
      service.store.catalog().FindToken(IdOfNamedToken(token).value_or(""));
  if (!named || !IsSameSecret(Sha256(token), named->digest)) Challenge();
  CheckExpiry(named->expires_at);
  return {named->role == "operator" ? Caller::kOperator : Caller::kReviewer, std::move(named)};
}

}  // namespace shunt::server::http
