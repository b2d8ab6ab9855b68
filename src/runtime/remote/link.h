#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/io/unique_fd.h"
#include "base/tasks/wait.h"
#include "runtime/remote/protocol.h"
#include "runtime/remote/transport.h"

namespace shunt::runtime::remote {

// The connection to a running helper, which any number of tasks use through channels. It has no
// thread: of the tasks that wait, one at a time moves the bytes of all.
class Link {
 public:
  explicit Link(std::unique_ptr<Transport> transport);

  // Whether the helper still answers, so that a command can be trusted to it.
  bool IsAlive();

 private:
  friend class Channel;
  using Lock = std::unique_lock<std::mutex>;

  struct ChannelState {
    std::string inbound;
    std::size_t credit = kWindow;
    bool closed = false;
  };

  // False if the link is lost, or at `until`.
  bool Await(Lock& lock, const std::function<bool()>& ready, Deadline until = kNever);
  void Pump(Lock& lock, Deadline until);
  void Dispatch(std::string_view bytes);
  void Deliver(const Header& header, std::string_view payload);
  void Queue(Kind kind, std::uint32_t channel, std::string_view payload = {});
  void Flush();
  std::string ExplainLoss();

  const std::unique_ptr<Transport> transport_;
  const UniqueFd doorbell_;  // Tells the pumping task that there is more to send.

  std::mutex mutex_;
  Condition changed_;
  bool pumping_ = false;
  bool lost_ = false;
  Deadline last_heard_ = Clock::now();
  std::uint64_t pings_ = 0;
  std::uint64_t pings_answered_ = 0;
  std::string received_;
  std::string outbound_;
  std::map<std::uint32_t, ChannelState> channels_;
  std::uint32_t last_id_ = 0;

  TaskMutex explaining_;
  std::optional<std::string> cause_;
};

// A conversation with one process of the helper's. One task may send while another receives.
class Channel {
 public:
  explicit Channel(std::shared_ptr<Link> link);
  // Unless Abandon() was called, waits briefly for the far process to kill what it runs and end.
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  // False if the far process has gone. A Stop cuts no message short that fits in one frame.
  bool Send(Kind kind, std::string_view payload = {});
  // Throws Unreachable if the far process has gone.
  Message Receive();
  // The far process has said its last word, and ends by itself.
  void Abandon() { abandoned_ = true; }

 private:
  void ReadExactly(std::string& bytes, std::size_t size);

  const std::shared_ptr<Link> link_;
  std::uint32_t id_;
  Link::ChannelState* state_;
  std::string buffer_;
  std::size_t position_ = 0;  // In `buffer_`.
  std::size_t taken_ = 0;     // Since the last credit that we gave.
  bool abandoned_ = false;
};

[[noreturn]] void FailOnBadMessage();

}  // namespace shunt::runtime::remote
