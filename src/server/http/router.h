#pragma once

// Checks each request's source and token, and sends it to its route.

#include <string>

#include "server/http/request.h"

namespace shunt::server::http {

// As a Listener::Screen: a request with no good token never gets a thread.
Listener::Work Route(Service& service, const std::string& operator_token, Exchange& exchange);

}  // namespace shunt::server::http
