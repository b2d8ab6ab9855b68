#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "base/http/connection.h"
#include "server/http/exchange.h"
#include "server/state/membership.h"

namespace shunt::server::http {

// A forwarded request names the server that it is meant for. Any other answers 421, as does that
// one if it can neither serve nor open the workspace.
inline constexpr const char* kAddresseeHeader = "shunt-replica";
inline constexpr int kMisdirectedStatus = 421;

// Passes requests to the peers that have their workspaces. Thread-safe.
class Forwarder {
 public:
  // The exchange has its body. An error says why the peer gave no answer, and means that the
  // request may be sent again. Throws Failure if it may not.
  Expected<void> Forward(Membership& membership, const Peer& peer, Exchange& exchange);

  std::uint64_t count() const { return count_; }

 private:
  using ConnectionPtr = std::unique_ptr<shunt::http::Connection>;
  struct Idle {
    ConnectionPtr connection;
    Deadline until;
  };

  ConnectionPtr Take(const Peer& peer);
  void GiveBack(const Peer& peer, ConnectionPtr connection);

  std::atomic<std::uint64_t> count_{0};
  std::mutex mutex_;
  std::map<std::string, std::vector<Idle>> idle_;  // By the peer's id. The oldest is first.
};

}  // namespace shunt::server::http
