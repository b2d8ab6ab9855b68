#pragma once

// Sends each request to its route, on the connection's thread.

#include <string>

#include "server/http/request.h"

namespace shunt::server::http {

// Checks where a request comes from and what its token may do, and calls its route.
void Route(Service& service, const std::string& operator_token, Exchange& exchange);

}  // namespace shunt::server::http
