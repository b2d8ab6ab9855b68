#pragma once

#include <functional>

#include "net/channel.h"
#include "net/route.h"

namespace shunt::net {

// Hears of something that the client should know, and that does not end the connection.
using Remark = std::function<void(std::string_view text)>;

// Carries a connection between a client and its server, until either is done. It looks at the
// client's first bytes, and opens TLS and reads HTTP only where the route needs that. shunt never
// answers in the server's place: on a failure, the client's connection just ends.
Expected<void> Relay(Channel& client, Route& route, const Remark& remark);

// Serves HTTP requests one by one. `tls_name` is set if the client's TLS has been opened.
Expected<void> RelayRequests(Channel& client, Route& route, const std::optional<Host>& tls_name,
                             const Remark& remark);

// Copies bytes both ways.
void Tunnel(Channel& client, Channel& server);

}  // namespace shunt::net
