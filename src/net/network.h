#pragma once

#include <optional>
#include <vector>

#include "net/gate.h"
#include "net/host_settings.h"
#include "net/loopback.h"
#include "net/names.h"
#include "net/secrets.h"

namespace shunt::net {

// What a workspace's connections need beside its rules. Immutable.
struct Uplink {
  std::optional<HostSettings> settings;  // None if no rule lets a connection out.
  std::vector<HostedSecret> secrets;
};

// What a session's lines and jobs share. Thread-safe.
struct LocalNetwork {
  Loopback loopback;
  StandIns stand_ins;
};

// The network as one line has it. All three outlive the line. Thread-safe.
struct Network {
  // For a program that may reach nothing but `local`.
  static Network Closed(LocalNetwork& local);

  Gate& gate;
  const Uplink& uplink;
  LocalNetwork& local;
};

}  // namespace shunt::net
