#include "net/route.h"

#include <algorithm>

namespace shunt::net {

Expected<Route> Route::Admit(const Network& network, Attempt attempt) {
  Route route(network);
  const Permit permit = SHUNT_TRY(network.gate.AdmitConnection(attempt));
  route.names_.push_back({std::move(attempt), permit});
  return route;
}

Expected<void> Route::AddName(const Host& host) {
  constexpr std::size_t kMostNames = 16;
  const auto is_same = [&](const Name& name) {
    return name.attempt.to.host == host || (host.IsLoopback() && name.attempt.to.host.IsLoopback());
  };
  if (std::ranges::any_of(names_, is_same)) return {};
  Name name{attempt()};
  name.attempt.to.host = host;
  if (names_.size() == kMostNames)
    return std::unexpected(
        network_->gate.Refuse(name.attempt, "one connection has named too many hosts"));
  if (names_.front().permit.is_address_given) {
    SHUNT_TRY(network_->gate.AdmitMention(name.attempt));
  } else {
    name.permit = SHUNT_TRY(network_->gate.AdmitConnection(name.attempt));
  }
  names_.push_back(std::move(name));
  return {};
}

Expected<void> Route::AdmitRequest(const RequestLine& request) const {
  for (const Name& name : names_) {
    if (name.permit.judges_requests) SHUNT_TRY(network_->gate.AdmitRequest(name.attempt, request));
  }
  return {};
}

bool Route::judges_requests() const {
  return std::ranges::any_of(names_, [](const Name& name) { return name.permit.judges_requests; });
}

bool Route::HasSecret() const { return !SecretsOfServer().empty(); }

std::vector<const HostedSecret*> Route::SecretsOfServer() const {
  std::vector<const HostedSecret*> secrets;
  for (const HostedSecret& secret : network_->uplink.secrets) {
    if (std::ranges::any_of(names_,
                            [&](const Name& name) { return secret.IsFor(name.attempt.to); }))
      secrets.push_back(&secret);
  }
  return secrets;
}

std::vector<const HostedSecret*> Route::SecretsToSend(const Host& named) const {
  std::vector<const HostedSecret*> secrets = SecretsOfServer();
  std::erase_if(secrets, [&](const HostedSecret* secret) {
    return !network_->gate.MayUseSecret(secret->name) ||
           !secret->IsForExactly({named, to().port}) ||
           !std::ranges::all_of(names_,
                                [&](const Name& name) { return secret->IsFor(name.attempt.to); });
  });
  return secrets;
}

Expected<void> Route::Connect(Scheme scheme, Patience patience) {
  if (!dialed_) dialed_ = SHUNT_TRY(Dial(*network_, attempt(), scheme, patience));
  return {};
}

}  // namespace shunt::net
