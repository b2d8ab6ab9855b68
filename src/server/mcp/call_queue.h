#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "server/mcp/call.h"

namespace shunt::server::mcp {

using CallPtr = std::shared_ptr<Call>;

// Runs calls in the order that they came, except that a file tool does not wait long for a line.
// Thread-safe.
class CallQueue {
 public:
  explicit CallQueue(Tools& tools);
  ~CallQueue() { Close(); }

  // False if too much is waiting, or after Close().
  bool Add(CallPtr call);
  // Those that wait or run, and those whose result waits for a retry.
  std::vector<CallPtr> Calls();
  // The call on whose behalf this thread works. Null for a job between two lines.
  CallPtr Current();

  // Lets the calls finish as long as each is quick, and then interrupts the rest.
  void Close();

 private:
  void Work(bool on_lines);
  CallPtr Next(bool line) const;
  bool IsDue(const CallPtr& call) const;
  void Tick();

  Tools& tools_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<CallPtr> open_;
  std::size_t open_bytes_ = 0;
  std::deque<CallPtr> unfetched_;
  bool closing_ = false;
  std::once_flag closed_;
  std::thread::id file_thread_id_;
  std::thread line_thread_;
  std::thread file_thread_;
  std::thread tick_thread_;
};

}  // namespace shunt::server::mcp
