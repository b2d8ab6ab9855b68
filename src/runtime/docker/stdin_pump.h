#pragma once

#include <string>

#include "base/stream.h"
#include "base/task.h"
#include "runtime/docker/socket.h"

namespace shunt::runtime::docker {

// Sends a stream to a socket from a task of its own, as fast as the far end takes it.
class StdinPump {
 public:
  // A null `source` is an empty one.
  StdinPump(StreamPtr source, Socket& socket);

  // Stops sending and ends the far end's input. Throws the StreamError of a read that failed.
  void Stop();
  // Once stopped, puts the last `count` bytes back for the stream's next reader.
  void GiveBack(std::size_t count);

 private:
  void Pump();
  void Remember(std::string_view sent);

  StreamPtr source_;
  Socket& socket_;
  std::string recent_;  // The tail of what was sent.
  Task* task_ = nullptr;
  TaskGroup group_;  // Last, so that its task ends before the rest is destroyed.
};

}  // namespace shunt::runtime::docker
