#pragma once

#include <optional>

#include "base/tasks/clock.h"
#include "net/network.h"

namespace shunt::net {

// A socket of the host's, which no program ever gets.
struct Dialed {
  UniqueFd socket;
  IpAddress peer;
  std::optional<Proxy> proxy;  // Set if plain requests must be worded for it.
};

struct Patience {
  Deadline until = kNever;
  int client = -1;  // A socket. Once its peer has closed it, nobody wants the connection.
};

// Looks up the host of an admitted attempt, has its addresses admitted, and connects to one of
// those; or has the host's proxy for `scheme` connect.
Expected<Dialed> Dial(const Network& network, const Attempt& attempt, Scheme scheme,
                      Patience patience);

}  // namespace shunt::net
