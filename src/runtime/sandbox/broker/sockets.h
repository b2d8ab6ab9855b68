#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/tasks/charge.h"
#include "net/connector.h"
#include "runtime/sandbox/broker/guests.h"

namespace shunt::runtime::sandbox {

// One of a program's sockets. Whatever it asked for, it holds one end of a pair of Unix sockets
// with no name, so there is nothing that the kernel could connect it to.
struct Socket {
  // What it is bound to: a port of the session's, or a socket file or abstract name of the
  // command's.
  struct Place {
    Place() = default;
    ~Place();
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;

    std::string name;
    net::Loopback* loopback = nullptr;
    std::uint16_t port = 0;
    const std::shared_ptr<net::Backlog> backlog = std::make_shared<net::Backlog>();
  };

  // A connection to another host, which a task of its own makes.
  struct Dialing {
    std::atomic<int> error{EINPROGRESS};
    bool blocks = false;
    bool is_reported = false;
  };

  bool is_connected() const { return peer_name && (dialing == nullptr || dialing->error == 0); }

  int family = 0;
  int type = 0;
  // The program's end and the other, until it connects. A listener's becomes readable through a
  // byte for each connection that waits.
  UniqueFd near;
  UniqueFd far;
  // As the program gets them, in a sockaddr.
  std::string local_name;
  std::optional<std::string> peer_name;
  HostId id;
  std::unique_ptr<Place> place;
  std::shared_ptr<Dialing> dialing;
  bool is_listening = false;
  bool is_v6_only = false;
  int times_missed = 0;
  Charge descriptors{Resource::kDescriptors, near ? 2U : 0U};
};

// The sockets of one command. One task uses it.
class Sockets {
 public:
  Sockets(const Guests& guests, const net::Network& network)
      : guests_(guests), connector_(network) {}

  // `fd` is the program's end.
  Socket& Add(int fd, Socket socket);
  Socket* Find(HostId id);
  // The Unix socket that is bound to `place`, and that a process still holds.
  Socket* FindBound(std::string_view place);
  // Any thread may ask.
  bool IsHeld(HostId id) const;

  net::Connector& connector() { return connector_; }
  net::LocalNetwork& local() const { return connector_.network().local; }

  // An eventfd, for other threads to write to when a waiting call may go on.
  int MakeBell();
  int bell() const { return bell_.get(); }  // Or -1.

  // Closes the connections that wait on a listener which is gone.
  void Tend();

 private:
  void Sweep();

  static constexpr std::size_t kLeastBetweenSweeps = 32;

  const Guests& guests_;
  UniqueFd bell_;
  std::map<HostId, Socket> sockets_;
  std::size_t next_sweep_ = kLeastBetweenSweeps;
  net::Connector connector_;
};

}  // namespace shunt::runtime::sandbox
