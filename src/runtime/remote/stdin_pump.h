#pragma once

#include <functional>
#include <string>

#include "base/io/stream.h"
#include "base/tasks/task.h"

namespace shunt::runtime::remote {

// Sends a stream to a far command from a task of its own, as fast as the far end takes it.
class StdinPump {
 public:
  struct Sink {
    // Waits for room and returns how much was sent, which is 0 once the far end has gone.
    std::function<std::size_t(std::string_view)> send_some;
    std::function<void()> finish;
  };

  // A null `source` is an empty one.
  StdinPump(StreamPtr source, Sink sink);

  // Stops sending. Throws the StreamError of a read that failed.
  void Stop();
  // Once stopped, puts the last `count` bytes back for the stream's next reader.
  void GiveBack(std::size_t count);
  // Once stopped, how many bytes it has sent.
  std::size_t sent() const { return sent_; }

 private:
  void Pump();
  void Remember(std::string_view sent);

  StreamPtr source_;
  Sink sink_;
  std::size_t sent_ = 0;
  std::string recent_;  // The tail of what was sent.
  Task* task_ = nullptr;
  TaskGroup group_;  // Last, so that its task ends before the rest is destroyed.
};

}  // namespace shunt::runtime::remote
