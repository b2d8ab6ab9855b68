#include "server/mcp/request.h"

#include <nlohmann/json.hpp>

#include "shunt/version.h"

namespace shunt::server::mcp {
namespace {

void Respond(const Request& request, const std::string& key, const Json& value) {
  request.channel->Respond(R"({"jsonrpc":"2.0","id":)" + request.id + ",\"" + key +
                           "\":" + Dump(value) + '}');
}

}  // namespace

Json ServerInfo() { return {{"name", "shunt"}, {"version", kVersion}}; }

Dialect Dialect::Of(std::string_view revision, const Json& capabilities) {
  const Json& modes = Member(capabilities, "elicitation");
  // A client that names no mode offers forms.
  const bool has_forms = modes.is_object() && (modes.contains("form") || !modes.contains("url"));
  return {revision, has_forms && revision >= "2025-06-18"};
}

void Request::Succeed(Json result) const {
  if (dialect.is_stateless()) {
    result.emplace("resultType", "complete");
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = ServerInfo();
  }
  Respond(*this, "result", result);
}

void Request::Fail(RpcError code, std::string_view message) const { Fail(code, message, Json()); }

void Request::Fail(RpcError code, std::string_view message, const Json& data) const {
  Json error{{"code", static_cast<int>(code)}, {"message", message}};
  if (!data.is_null()) error["data"] = data;
  Respond(*this, "error", error);
}

void Request::Send(std::string_view method, const Json& params, std::string_view own_id) const {
  Json message{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}};
  if (!own_id.empty()) message["id"] = own_id;
  channel->Send(Dump(message));
}

}  // namespace shunt::server::mcp
