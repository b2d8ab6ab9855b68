#pragma once

#include <memory>
#include <mutex>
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
class LocalNetwork {
 public:
  Loopback& loopback() { return parts().loopback; }
  StandIns& stand_ins() { return parts().stand_ins; }

 private:
  struct Parts {
    Loopback loopback;
    StandIns stand_ins;
  };

  // Most sessions never use the network.
  Parts& parts() {
    std::call_once(made_, [this] { parts_ = std::make_unique<Parts>(); });
    return *parts_;
  }

  std::once_flag made_;
  std::unique_ptr<Parts> parts_;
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
