#pragma once

// Receipts for the requests that no workspace outlasts: those that make or delete one, or a token.
// They are kept in the catalog. Only a success has one, since a failure has changed nothing.

#include "server/http/request.h"

namespace shunt::server::http {

// Whether the request has run before, and is now answered. Throws Failure.
bool ReplayFromCatalog(const Request& request);
void KeepResponseInCatalog(const Request& request);

// The token that a keyed request makes. It follows from the request, so that no receipt holds it.
std::string TokenMadeBy(const Exchange& exchange, std::string_view id);

}  // namespace shunt::server::http
