#pragma once

#include "server/http/service.h"

namespace shunt::server::http {

// The server's Listener::Screen. Its work checks the token, finds the server that has the
// workspace, and calls the route there.
Listener::Work Dispatch(Service& service, Exchange& exchange);

}  // namespace shunt::server::http
