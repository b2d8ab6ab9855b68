#pragma once

#include <optional>

#include "net/address.h"
#include "net/channel.h"

namespace shunt::net {

inline constexpr char kHandshakeRecord = 0x16;

// Waits for a TLS client's first message, and gives the server that it names, if any. It consumes
// nothing.
Expected<std::optional<Host>> PeekServerName(Channel& client);

}  // namespace shunt::net
