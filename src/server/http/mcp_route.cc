// MCP's streamable HTTP transport. The token names the session. An Mcp-Session-Id only tells apart
// the clients that share a token, so nothing is kept of it.
#include <algorithm>
#include <future>

#include "server/http/routes.h"
#include "server/http/tokens.h"

namespace shunt::server::http {
namespace {

using mcp::RpcError;

constexpr std::string_view kEvents = "text/event-stream";

int StatusOf(std::string_view response, bool is_stateless) {
  constexpr std::size_t kLongestError = 4096;
  if (response.size() > kLongestError) return 200;
  const Json parsed = Json::parse(response);
  const Json& code = Member(Member(parsed, "error"), "code");
  if (code.is_null()) return 200;
  const auto error = static_cast<RpcError>(code.get<int>());
  if (error == RpcError::kParse || error == RpcError::kInvalidRequest ||
      error == RpcError::kUnsupportedRevision)
    return 400;
  if (!is_stateless || error == RpcError::kInternal) return 200;
  return error == RpcError::kUnknownMethod ? 404 : 400;
}

// Answers with one JSON text, or with events once something has to go ahead of it.
class Responder final : public mcp::Channel {
 public:
  Responder(Exchange& exchange, bool is_stateless, std::promise<void> done)
      : exchange_(exchange),
        is_stateless_(is_stateless),
        // A stateless client cancels only by closing its request.
        client_(is_stateless ? NewSecret() : exchange.Header("mcp-session-id").value_or("")),
        done_(std::move(done)) {}

  ~Responder() override {
    if (is_streaming_) exchange_.EndParts();
    if (!exchange_.has_replied()) exchange_.Reply(202, "", "");
    done_.set_value();
  }

  void Respond(std::string_view response) override {
    const std::lock_guard lock(mutex_);
    if (is_streaming_) return exchange_.SendLastPart(kEvents, Event(response));
    exchange_.Reply(StatusOf(response, is_stateless_), "application/json", std::string(response));
  }

  void Send(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    if (!exchange_.has_replied())
      is_streaming_ = exchange_.Header("accept").value_or("").contains(kEvents);
    if (is_streaming_) exchange_.SendPart(kEvents, Event(message));
  }

  std::string_view client() const override { return client_; }
  bool is_gone() const override {
    return exchange_.wire().is_gone() && !exchange_.Header("idempotency-key");
  }

 private:
  static std::string Event(std::string_view message) {
    return "event: message\ndata: " + std::string(message) + "\n\n";
  }

  Exchange& exchange_;
  const bool is_stateless_;
  const std::string client_;
  std::promise<void> done_;
  std::mutex mutex_;
  bool is_streaming_ = false;
};

// The stateless revision repeats parts of a request in headers, which a gateway may have acted on.
const char* FindMismatch(const Exchange& exchange, const Json& message) {
  const auto differs = [&](const char* header, const Json& value) {
    const std::optional<std::string> given = exchange.Header(header);
    return !given || value != *given;
  };
  const Json& params = Member(message, "params");
  const Json& revision = Member(Member(params, "_meta"), mcp::kRevisionKey);
  const bool says_stateless = exchange.Header("mcp-protocol-version") == mcp::kStatelessRevision;
  if (!message.contains("id") || (revision.is_null() && !says_stateless)) return nullptr;
  if (differs("mcp-protocol-version", revision)) return "MCP-Protocol-Version";
  if (differs("mcp-method", Member(message, "method"))) return "Mcp-Method";
  if (Member(message, "method") == "tools/call" && differs("mcp-name", Member(params, "name")))
    return "Mcp-Name";
  return nullptr;
}

void Reject(const Request& request, const Json& message, RpcError code, const std::string& why) {
  request.Reply({{"jsonrpc", "2.0"},
                 {"id", Member(message, "id")},
                 {"error", {{"code", static_cast<int>(code)}, {"message", why}}}},
                400);
}

}  // namespace

void PostMcp(const Request& request) {
  Exchange& exchange = request.exchange;
  const SessionPtr held = request.Session();
  Incoming incoming;
  incoming.Append(exchange.TakeBody());
  const Json message =
      incoming.excess().empty() ? Json::parse(incoming.text(), nullptr, false) : Json();
  if (const char* header = FindMismatch(exchange, message)) {
    return Reject(request, message, RpcError::kHeaderMismatch,
                  std::string(header) + " is missing, or differs from the body");
  }
  // The revision that had no such header is what its absence stands for.
  const std::string stated = exchange.Header("mcp-protocol-version").value_or("2025-03-26");
  const auto* const known = std::ranges::find(mcp::kHandshakeRevisions, stated);
  const bool is_stateless = known == std::end(mcp::kHandshakeRevisions);
  const bool states_its_own =
      Member(Member(message, "params"), "_meta").contains(mcp::kRevisionKey);
  if (is_stateless && !states_its_own && stated != mcp::kStatelessRevision) {
    return Reject(request, message, RpcError::kInvalidRequest, "unsupported MCP-Protocol-Version");
  }

  if (Member(message, "method") == "initialize") exchange.AddHeader("Mcp-Session-Id", NewSecret());

  std::shared_ptr<Claim> line;
  if (message.is_array() || Member(message, "method") == "tools/call") {
    line = request.ClaimLine();
    exchange.bytes().Set(exchange.bytes().amount());
  }
  std::promise<void> done;
  const std::future<void> answered = done.get_future();
  held->mcp.Use(
      std::chrono::seconds(request.service.options.most_parked_seconds), [&](mcp::Server& server) {
        server.Receive(incoming,
                       std::make_shared<Responder>(exchange, is_stateless, std::move(done)),
                       is_stateless ? mcp::Dialect() : mcp::Dialect{*known});
        answered.wait();
      });
}

}  // namespace shunt::server::http
