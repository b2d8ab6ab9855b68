#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "base/tasks/charge.h"
#include "runtime/sandbox/broker/guests.h"

namespace shunt::runtime::sandbox {

// One of a program's sockets. Whatever it asked for, it holds one end of a pair of Unix sockets
// with no name, so there is nothing that the kernel could connect it to.
struct Socket {
  struct Connection {
    UniqueFd end;
    std::string local_name;
    std::string peer_name;
    Charge descriptor{Resource::kDescriptors, 1};
  };

  int family = 0;
  int type = 0;
  // The program's end and the other, until it connects. A listener's becomes readable through a
  // byte for each connection that waits.
  UniqueFd near;
  UniqueFd far;
  std::string place;  // What it is bound to: a port, a socket file or an abstract name.
  // As the program gets them, in a sockaddr.
  std::string local_name;
  std::optional<std::string> peer_name;
  bool is_listening = false;
  std::deque<Connection> backlog;
  int times_missed = 0;
  Charge descriptors{Resource::kDescriptors, 2};
};

// The sockets of one command, which reach only each other.
class Loopback {
 public:
  explicit Loopback(const Guests& guests) : guests_(guests) {}

  // `fd` is the program's end.
  Socket& Add(int fd, Socket socket);
  Socket* Find(HostId id);
  // The socket that is bound to `place`, and that a process still holds.
  Socket* FindBound(std::string_view place);
  std::uint16_t NextFreePort();
  static std::string PlaceOfPort(std::uint16_t port) { return "port " + std::to_string(port); }

  // Closes the connections that wait on a listener which is gone.
  void Tend();

 private:
  void Sweep();

  static constexpr std::size_t kLeastBetweenSweeps = 32;

  const Guests& guests_;
  std::map<HostId, Socket> sockets_;
  std::size_t next_sweep_ = kLeastBetweenSweeps;
  std::uint16_t ports_given_ = 0;
};

}  // namespace shunt::runtime::sandbox
