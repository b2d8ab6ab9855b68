#pragma once

// A session's own ports. No socket of the host has any of them: a connection is a pair of Unix
// sockets with no name.

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/charge.h"

namespace shunt::net {

Expected<std::array<UniqueFd, 2>> MakeSocketPair(int type);

// The connections that wait for one listening socket. Thread-safe.
class Backlog {
 public:
  struct Connection {
    UniqueFd end;
    std::uint16_t peer_port = 0;
    std::string peer_name;  // Of a Unix socket, as a sockaddr.
    Charge descriptor{Resource::kDescriptors, 1};
  };

  // `on_arrival` is called under a lock, and never after Close().
  void Listen(std::function<void()> on_arrival);
  void Close();

  // It takes `connection` only on success. Fails with ECONNREFUSED, or EAGAIN if it is full.
  Expected<void> Offer(Connection& connection);
  std::optional<Connection> Take();
  bool empty() const;

 private:
  mutable std::mutex mutex_;
  std::function<void()> on_arrival_;
  std::deque<Connection> waiting_;
};

// Thread-safe.
class Loopback {
 public:
  struct Binding {
    int family = 0;
    bool has_both_families = false;
    std::shared_ptr<Backlog> backlog;
    // Whether a process still has the socket. Any thread calls it, until Unbind().
    std::function<bool()> is_held;
  };

  // Port 0 asks for a free one. Each family has its own ports, but reaches those of the other too.
  Expected<std::uint16_t> Bind(std::uint16_t port, Binding binding);
  void Unbind(std::uint16_t port, const Backlog& backlog);
  Expected<void> Connect(int family, std::uint16_t port, Backlog::Connection& connection);
  std::uint16_t NextFreePort();

 private:
  std::uint16_t FindFreePort();

  std::mutex mutex_;
  std::multimap<std::uint16_t, Binding> bindings_;
  std::uint16_t ports_given_ = 0;
};

}  // namespace shunt::net
