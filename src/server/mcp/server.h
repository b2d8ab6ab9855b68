#pragma once

#include <mutex>
#include <optional>

#include "server/mcp/call_queue.h"
#include "server/mcp/channel.h"
#include "server/mcp/incoming.h"

namespace shunt::mcp {

// The Model Context Protocol over one session, for any transport. Thread-safe.
class Server {
 public:
  explicit Server(const Session& session) : session_(session), tools_(session), queue_(tools_) {}

  // Does not wait for a tool, whose response comes later from another thread.
  void Receive(const Incoming& message, const ChannelPtr& channel);

  // The workspace's `on_ask` passes this session's asks here.
  std::optional<AskAnswer> Ask(const PendingAsk& ask);

  // Gives the open calls a moment to finish, stops the rest, and closes the session.
  void Close();

 private:
  void Dispatch(const Json& message, const ChannelPtr& channel);
  void Serve(const std::string& method, const Json& params, Request request);
  bool ChooseDialect(const std::string& method, const Json& params, Request& request);
  void Initialize(const Json& params, const Request& request);
  void CallTool(const Json& params, const Request& request);

  const Session session_;
  Tools tools_;
  CallQueue queue_;
  std::mutex mutex_;
  Dialect negotiated_;  // For requests that do not state their own.
};

}  // namespace shunt::mcp
