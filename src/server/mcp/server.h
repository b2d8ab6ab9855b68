#pragma once

#include <mutex>
#include <optional>

#include "server/incoming.h"
#include "server/mcp/channel.h"
#include "server/mcp/open_calls.h"

namespace shunt::server::mcp {

// The Model Context Protocol over one session, for any transport. Thread-safe.
class Server {
 public:
  explicit Server(Tools& tools) : tools_(tools), calls_(tools) {}

  // Does not wait for a tool, whose response comes later from another thread.
  // A transport that knows the client's dialect gives it as `stated`.
  void Receive(const Incoming& message, const ChannelPtr& channel,
               const std::optional<Dialect>& stated = {});

  // The workspace's `on_ask` passes this session's asks here.
  std::optional<AskAnswer> Ask(const PendingAsk& ask);

  // Gives the open calls a moment to finish, and stops the rest.
  void Close() { calls_.Close(); }

 private:
  void Dispatch(const Json& message, const ChannelPtr& channel,
                const std::optional<Dialect>& stated);
  Dialect Negotiated();
  void Serve(const std::string& method, const Json& params, Request request);
  static bool ChooseDialect(const std::string& method, const Json& params, Request& request);
  void Initialize(const Json& params, const Request& request);
  void CallTool(const Json& params, const Request& request);

  Tools& tools_;
  OpenCalls calls_;
  std::mutex mutex_;
  Dialect negotiated_;  // For requests that do not state their own.
};

}  // namespace shunt::server::mcp
