#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/processes/process_load.h"
#include "base/tasks/task.h"
#include "runtime/sandbox/box.h"
#include "runtime/sandbox/broker/call.h"
#include "runtime/sandbox/streams.h"

namespace shunt::runtime::sandbox {

// What the first process of a command is to be.
struct Start {
  Image image;
  std::vector<std::string> variables;  // NAME=VALUE.
  std::string cwd;
  std::uint32_t umask = 0;
  // It is an interpreter that is being warmed, and may replace the nursery.
  bool may_become_nursery = false;
};

struct Outcome {
  int status = 0;
  int start_error = 0;  // Why the program could not be executed, as an errno.
};

// Answers the stopped calls of one command, and follows its processes, in the current task.
class Broker {
 public:
  Broker(Box& box, World& world, Streams& streams) : box_(box), world_(world), streams_(streams) {}

  // Gives the command to a child of the nursery.
  void Begin(Start start);
  // Returns once all the command's processes are gone. A Stop passes through, and the box must
  // then be destroyed. What `signals` takes goes to the first process; it may be null.
  Outcome Serve(SignalRelay* signals);

 private:
  struct Waiting {
    seccomp_notif request;
    Answer earlier;
  };

  // Handles what arrives, waiting for something no later than `until`.
  void Step(Deadline until);
  void TakeMessages();
  void OnMessage(const Message& message);
  void OnExecuted(const Message& message);
  void OnRequest(const seccomp_notif& request, Answer* earlier = nullptr);
  Expected<Answer> OnService(const seccomp_notif& request);
  void Reply(const seccomp_notif& request, const Expected<Answer>& answer) const;
  Expected<int> Install(const seccomp_notif& request, int fd, int flags, int number) const;
  bool IsStillStopped(const seccomp_notif& request) const;
  void RetryWaiting();
  void Tend();
  void ReportConnections();
  void Report(const Error& error);

  Box& box_;
  World& world_;
  Streams& streams_;
  pid_t first_ = 0;
  bool may_become_nursery_ = false;
  bool has_ended_ = false;
  bool has_lost_data_ = false;
  Outcome outcome_;
  std::list<Waiting> waiting_;
  std::size_t process_memory_ = 0;
  MemoryCharge memory_;
  ProcessLoad load_;
  std::set<std::string> reported_;
};

}  // namespace shunt::runtime::sandbox
