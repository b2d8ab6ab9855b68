#include "server/mcp/server.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "server/mcp/display.h"

namespace shunt::server::mcp {
namespace {

constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

bool IsId(const Json& value) { return value.is_string() || value.is_number_integer(); }

std::string TextOf(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

Json Capabilities() { return {{"tools", Json::object()}}; }

Json Revisions() {
  Json revisions = kHandshakeRevisions;
  revisions.insert(revisions.begin(), kStatelessRevision);
  return revisions;
}

// The tools describe one session's view, which the next start of the server may change.
Json WithCacheHints(Json result, const Dialect& dialect) {
  if (dialect.is_stateless()) result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
  return result;
}

void Reject(const Incoming& message, const ChannelPtr& channel, RpcError code,
            const std::string& why) {
  const Json id = Json::parse(message.id(), nullptr, /*allow_exceptions=*/false);
  Request{channel, IsId(id) ? Dump(id) : "null"}.Fail(code, Abridge(why, 300));
}

}  // namespace

void Server::Receive(const Incoming& message, const ChannelPtr& channel,
                     const std::optional<Dialect>& stated) {
  if (!message.excess().empty()) {
    return Reject(message, channel, RpcError::kInvalidRequest,
                  "the message " + std::string(message.excess()));
  }
  // The parser would take it for the end of the text.
  if (message.text().contains('\0'))
    return Reject(message, channel, RpcError::kParse, "the message holds a NUL byte");
  Json parsed;
  try {
    parsed = Json::parse(message.text());
  } catch (const Json::exception& error) {
    return Reject(message, channel, RpcError::kParse, error.what());
  }
  if (!parsed.is_array() || parsed.empty()) return Dispatch(parsed, channel, stated);
  const ChannelPtr batch = MakeBatchChannel(channel);
  for (const Json& part : parsed) Dispatch(part, batch, stated);
}

Dialect Server::Negotiated() {
  const std::lock_guard lock(mutex_);
  return negotiated_;
}

void Server::Dispatch(const Json& message, const ChannelPtr& channel,
                      const std::optional<Dialect>& stated) {
  const Json& id = Member(message, "id");
  const Json& method = Member(message, "method");
  const Json& params = Member(message, "params");
  const Request request{channel, IsId(id) ? Dump(id) : "null"};
  if (method.is_null() && (message.contains("result") || message.contains("error"))) {
    for (const CallPtr& call : calls_.Calls())
      call->TakeReply(TextOf(id), Member(message, "result"));
  } else if (Member(message, "jsonrpc") != "2.0" || !method.is_string()) {
    request.Fail(RpcError::kInvalidRequest,
                 R"(expected an object with jsonrpc "2.0" and a method)");
  } else if (!message.contains("id")) {
    if (method != "notifications/cancelled") return;
    const std::string cancelled = Dump(Member(params, "requestId"));
    for (const CallPtr& call : calls_.Calls()) call->Cancel(channel->client(), cancelled);
  } else if (!IsId(id)) {
    request.Fail(RpcError::kInvalidRequest, "id must be a string or an integer");
  } else if (!params.is_null() && !params.is_object()) {
    request.Fail(RpcError::kInvalidParams, "params must be an object");
  } else {
    Serve(TextOf(method), params, {channel, request.id, {}, stated.value_or(Negotiated())});
  }
}

void Server::Serve(const std::string& method, const Json& params, Request request) {
  if (method == "initialize") return Initialize(params, request);
  if (!ChooseDialect(method, params, request)) return;
  const Dialect& dialect = request.dialect;
  if (const Json& token = Member(Member(params, "_meta"), "progressToken"); IsId(token))
    request.progress_token = Dump(token);

  if (method == "tools/call") {
    CallTool(params, request);
  } else if (method == "tools/list") {
    request.Succeed(WithCacheHints({{"tools", tools_.List(dialect)}}, dialect));
  } else if (method == "server/discover") {
    request.Succeed(WithCacheHints(
        {{"supportedVersions", Revisions()}, {"capabilities", Capabilities()}}, dialect));
  } else if (method == "ping" && !dialect.is_stateless()) {
    request.Succeed(Json::object());
  } else {
    request.Fail(RpcError::kUnknownMethod, "unknown method: " + Abridge(method));
  }
}

// If false, the request has been refused.
bool Server::ChooseDialect(const std::string& method, const Json& params, Request& request) {
  const Json& revision = Member(Member(params, "_meta"), kRevisionKey);
  const Json& capabilities = Member(Member(params, "_meta"), kCapabilitiesKey);
  if (revision.is_null() && method != "server/discover") return true;
  if (!revision.is_string() || !capabilities.is_object()) {
    request.Fail(RpcError::kInvalidParams,
                 std::string("_meta needs ") + kRevisionKey + " and " + kCapabilitiesKey);
    return false;
  }
  if (TextOf(revision) != kStatelessRevision) {
    request.Fail(RpcError::kUnsupportedRevision,
                 "unsupported protocol version; those before 2026 start with initialize",
                 {{"supported", Revisions()}, {"requested", revision}});
    return false;
  }
  request.dialect = Dialect::Of(kStatelessRevision, capabilities);
  return true;
}

void Server::Initialize(const Json& params, const Request& request) {
  const std::string wanted = TextOf(Member(params, "protocolVersion"));
  if (wanted.empty()) return request.Fail(RpcError::kInvalidParams, "protocolVersion is missing");
  const auto* known = std::ranges::find(kHandshakeRevisions, wanted);
  const std::string_view revision =
      known == std::end(kHandshakeRevisions) ? kHandshakeRevisions[0] : *known;
  {
    const std::lock_guard lock(mutex_);
    negotiated_ = Dialect::Of(revision, Member(params, "capabilities"));
  }
  request.Succeed({{"protocolVersion", revision},
                   {"capabilities", Capabilities()},
                   {"serverInfo", ServerInfo()}});
}

void Server::CallTool(const Json& params, const Request& request) {
  const std::string name = TextOf(Member(params, "name"));
  const Json& arguments = Member(params, "arguments");
  if (!Tools::Has(name))
    return request.Fail(RpcError::kInvalidParams, "unknown tool: " + Abridge(name));
  if (!arguments.is_null() && !arguments.is_object())
    return request.Fail(RpcError::kInvalidParams, "arguments must be an object");

  const std::size_t fingerprint = std::hash<std::string>()(name + Dump(arguments));
  if (const Json& state = Member(params, "requestState"); !state.is_null()) {
    for (const CallPtr& call : calls_.Calls()) {
      if (call->Resume(TextOf(state), fingerprint, request, Member(params, "inputResponses")))
        return;
    }
    return request.Fail(RpcError::kInvalidParams,
                        "requestState is used up, has expired, or is that of another call");
  }
  Expected<ToolUse> use = tools_.Parse(name, arguments);
  if (!use) {
    request.Succeed(ToolResult::Failure(use.error().message).ToJson(request.dialect));
  } else if (!calls_.Add(std::make_shared<Call>(request, *std::move(use), fingerprint))) {
    request.Fail(RpcError::kInternal, "too many calls are waiting");
  }
}

std::optional<AskAnswer> Server::Ask(const PendingAsk& ask) {
  const CallPtr call = calls_.Current();
  return call == nullptr ? std::nullopt : call->Ask(ask);
}

}  // namespace shunt::server::mcp
