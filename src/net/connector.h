#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "net/network.h"

namespace shunt::net {

class Channel;
class Route;

// Makes the connections of one command, and keeps the tasks that carry them. The task that made it
// uses and destroys it.
class Connector {
 public:
  // A tool's connection.
  struct Link {
    UniqueFd socket;
    std::optional<IpAddress> peer;    // None if that is not known yet.
    bool is_direct = false;           // The socket is one of TCP.
    bool is_relayed = false;          // Its TLS then ends at shunt.
    Clock::duration time_to_admit{};  // A person may have been asked.
  };
  struct Options {
    Scheme scheme = Scheme::kHttp;
    std::string_view host_header;                       // If it is not the usual one.
    Clock::duration timeout = std::chrono::minutes(5);  // It starts once the attempt is admitted.
  };

  explicit Connector(const Network& network) : network_(network) {}
  ~Connector();
  Connector(const Connector&) = delete;
  Connector& operator=(const Connector&) = delete;

  const Network& network() const { return network_; }

  // For a tool, whose requests are shunt's own. If nothing needs to see them, the socket is the
  // server's, with nothing between.
  Expected<Link> Connect(const Attempt& attempt, const Options& options);

  // For a program, which holds the other end of `socket`. `connected` is called once, from another
  // thread, with 0 or an errno, unless the command ends first.
  void Start(Attempt attempt, UniqueFd socket,
             std::function<void(int error, int socket)> connected);
  // Answers DNS over TCP on `socket`.
  void ServeNames(Attempt asker, UniqueFd socket);

  // Why connections have ended early, and remarks, which have no code. Each is here before its
  // client sees the end.
  std::vector<Error> TakeReports();
  // Gives what the command has sent a moment to reach its servers.
  void Drain();

 private:
  Expected<Link> ConnectInSession(const Endpoint& to, Deadline until) const;
  void Spawn(TaskBody body);
  void Carry(Channel& client, Route& route);
  void Report(Error error);

  const Network network_;
  std::mutex mutex_;
  std::list<Task> tasks_;
  Condition task_ended_;
  std::condition_variable task_ended_late_;  // For a command that is being stopped.
  std::vector<Error> reports_;
};

}  // namespace shunt::net
