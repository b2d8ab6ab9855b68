#pragma once

// Who a request is from. These throw Failure.

#include <optional>
#include <string>

#include "server/http/service.h"
#include "server/http/tokens.h"

namespace shunt::server::http {

struct Caller {
  enum Role : std::uint8_t { kOperator = 1, kReviewer = 2, kSession = 4 };

  // No two callers have the same, and it holds no secret.
  std::string Id() const;
  const char* RoleName() const;

  Role role = kOperator;
  std::optional<NamedToken> named;
  std::optional<SessionToken> session;
};

// A page can only reach this server under a name of its own, by pointing that name here.
void CheckSource(const Options& options, const Exchange& exchange);

// It does not wait. None if only the store can tell.
std::optional<Caller> RecognizeCaller(Service& service, const Exchange& exchange);
Caller LookUpCaller(Service& service, const Exchange& exchange);

[[noreturn]] void Challenge(const char* why = "the token is not valid");

}  // namespace shunt::server::http
