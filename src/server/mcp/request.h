#pragma once

#include <string>
#include <string_view>

#include "server/json.h"
#include "server/mcp/channel.h"

namespace shunt::server::mcp {

// Revisions of the protocol. Those that are served are dates, so they compare as text.
inline constexpr std::string_view kStatelessRevision = "2026-07-28";
inline constexpr std::string_view kHandshakeRevisions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                           "2024-11-05"};

inline constexpr const char* kRevisionKey = "io.modelcontextprotocol/protocolVersion";

// What a client speaks.
struct Dialect {
  static Dialect Of(std::string_view revision, const Json& capabilities);

  bool is_stateless() const { return revision == kStatelessRevision; }
  bool has_structured_results() const { return revision >= "2025-06-18"; }

  std::string_view revision = kHandshakeRevisions[0];
  bool can_elicit = false;
};

enum class RpcError {
  kParse = -32700,
  kInvalidRequest = -32600,
  kUnknownMethod = -32601,
  kInvalidParams = -32602,
  kInternal = -32603,
  kHeaderMismatch = -32020,
  kUnsupportedRevision = -32022,
};

// A request of the client's that awaits its response.
struct Request {
  // These add what the dialect asks of every response.
  void Succeed(Json result) const;
  void Fail(RpcError code, std::string_view message) const;
  void Fail(RpcError code, std::string_view message, const Json& data) const;

  // With no `own_id`, a notification.
  void Send(std::string_view method, const Json& params, std::string_view own_id = {}) const;

  ChannelPtr channel;
  // Both are JSON text.
  std::string id = "null";
  std::string progress_token;  // Empty for none.
  Dialect dialect;
};

Json ServerInfo();

}  // namespace shunt::server::mcp
