#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "net/dial.h"

namespace shunt::net {

// One admitted connection on its way out: the names that it goes by, and its socket. One task uses
// it at a time.
class Route {
 public:
  // Nothing is looked up yet.
  static Expected<Route> Admit(const Network& network, Attempt attempt);

  const Network& network() const { return *network_; }
  const Attempt& attempt() const { return names_.front().attempt; }
  const Endpoint& to() const { return attempt().to; }

  // The client gives the server another name, in TLS or in a Host header. Many servers serve many
  // names, so it is admitted like a connection.
  Expected<void> AddName(const Host& host);
  Expected<void> AdmitRequest(const RequestLine& request) const;

  bool judges_requests() const;
  bool HasSecret() const;
  // Whether shunt must read its requests and responses.
  bool IsInspected() const { return judges_requests() || HasSecret(); }
  // Those that the server may know, and so may give back.
  std::vector<const HostedSecret*> SecretsOfServer() const;
  // Those that the session may send to every one of its names, in a request for `named`.
  std::vector<const HostedSecret*> SecretsToSend(const Host& named) const;

  bool HasProxy(Scheme scheme) const {
    return network_->uplink.settings->HasProxyFor(to(), scheme);
  }
  // It does nothing if it has connected.
  Expected<void> Connect(Scheme scheme, Patience patience);
  std::optional<Dialed>& dialed() { return dialed_; }

 private:
  struct Name {
    Attempt attempt;
    Permit permit;
  };

  explicit Route(const Network& network) : network_(&network) {}

  const Network* network_;
  std::vector<Name> names_;
  std::optional<Dialed> dialed_;
};

}  // namespace shunt::net
