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

// The calls of one server that have no result yet. It starts them in the order that they came: a
// line joins the session's queue, and a file tool runs once the earlier lines are over, or after a
// second. Thread-safe. `tools` must outlive it.
class OpenCalls {
 public:
  explicit OpenCalls(Tools& tools);
  ~OpenCalls() { Close(); }

  // False if too much is waiting, or after Close().
  bool Add(CallPtr call);
  // Those that wait or run, and those whose result waits for a retry.
  std::vector<CallPtr> Calls();
  // For a callback: the call on whose behalf it works. Null for a job between two lines.
  CallPtr Current();
  // Lets the calls finish as long as each is quick, and then interrupts the rest.
  void Close();

 private:
  void StartCalls();
  void Finish(const CallPtr& call, bool is_answered);
  CallPtr FirstOpen(bool line) const;
  void Tick();

  Tools& tools_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<CallPtr> open_;
  std::size_t unstarted_ = 0;  // The last so many of `open_`.
  std::size_t open_bytes_ = 0;
  std::deque<CallPtr> unfetched_;
  bool closing_ = false;
  std::once_flag closed_;
  std::thread start_thread_;
  std::thread tick_thread_;
};

}  // namespace shunt::server::mcp
