#include "server/http/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/base_encoding.h"
#include "base/text/text.h"
#include "server/incoming.h"

namespace shunt::server::http {

SessionPtr Request::Session() const { return Session(exchange.Query("session_id")); }

SessionPtr Request::Session(const std::optional<std::string>& id) const {
  if (own_session != nullptr) {
    if (id && id != own_session->session.id())
      throw Failure{403, "this token is another session's"};
    return own_session;
  }
  const std::string wanted = id.value_or(hosted->workspace.default_session().id());
  // Someone who only looks at a session does not keep it alive.
  const bool is_use = caller.role == Caller::kOperator && exchange.method() != "GET";
  SessionPtr session = is_use ? hosted->UseSession(wanted) : hosted->FindSession(wanted);
  if (session == nullptr)
    throw Failure{404, fmt::format("there is no session '{}'", id.value_or(""))};
  return session;
}

void Request::Reply(const Json& body, int status) const {
  exchange.Reply(status, "application/json", Dump(body));
}

void Request::ReplyText(std::string json) const {
  exchange.Reply(200, "application/json", std::move(json));
}

std::shared_ptr<Claim> Request::NewClaim(Scarce what) const {
  return std::make_shared<Claim>(what, service.options, service.usage, usage);
}

std::shared_ptr<Claim> Request::ClaimLine() const {
  std::shared_ptr<Claim> line = NewClaim(Scarce::kLines);
  line->Set(1);
  return line;
}

Fields::Fields(const Request& request, std::initializer_list<std::string_view> keys) {
  Incoming body;
  body.Append(request.exchange.TakeBody());
  if (!body.excess().empty()) throw Failure{413, fmt::format("the body {}", body.excess())};
  if (body.text().contains('\0')) throw Failure{400, "the body holds a NUL byte"};
  try {
    if (!body.text().empty()) object_ = Json::parse(body.text());
  } catch (const Json::exception& error) {
    throw Failure{400, fmt::format("the body is not JSON: {:.300}", error.what())};
  }
  if (!object_.is_object()) throw Failure{400, "the body must be a JSON object"};
  for (const auto& item : object_.items()) {
    if (std::ranges::count(keys, item.key()) > 0) continue;
    throw Failure{400, fmt::format("unknown key '{:.100}'; there are: {}", item.key(),
                                   fmt::join(keys, ", "))};
  }
}

std::optional<std::string> Fields::Text(const char* key) const {
  const Json& value = (*this)[key];
  if (value.is_null()) return std::nullopt;
  if (!value.is_string()) FailOnField(key, "a string");
  return value.get<std::string>();
}

std::optional<std::string> Fields::Bytes(const std::string& key) const {
  const std::string other = key + "_base64";
  std::optional<std::string> encoded = Text(other.c_str());
  if (!encoded) return Text(key.c_str());
  if (Text(key.c_str())) throw Failure{400, fmt::format("give '{}' or '{}', not both", key, other)};
  std::erase_if(*encoded, IsSpace);
  std::string bytes;
  if (!kBase64.Decode(*encoded, bytes)) FailOnField(other, "base64");
  return bytes;
}

bool Fields::Flag(const char* key) const {
  const Json& value = (*this)[key];
  if (!value.is_null() && !value.is_boolean()) FailOnField(key, "true or false");
  return value == true;
}

std::optional<double> ReadSeconds(const Json& value, std::string_view key) {
  constexpr double kCentury = 100 * 365.25 * 24 * 3600;
  if (value.is_null()) return std::nullopt;
  if (!value.is_number() || value <= 0) FailOnField(key, "a number of seconds above zero");
  return std::min(value.get<double>(), kCentury);
}

std::optional<double> Fields::Seconds(const char* key) const {
  return ReadSeconds((*this)[key], key);
}

std::optional<KeyedRequest> KeyOf(const Request& request) {
  const Exchange& exchange = request.exchange;
  const std::optional<std::string> key = exchange.Header("idempotency-key");
  if (!key || exchange.method() == "GET" || exchange.method() == "HEAD") return std::nullopt;
  if (key->empty()) FailOnField("Idempotency-Key", "left out, or not empty");
  return KeyedRequest{Sha256(request.caller.Id() + '\n' + *key),
                      Sha256(fmt::format("{} {} {}", exchange.method(), exchange.target(),
                                         Sha256(exchange.body())))};
}

std::optional<std::int64_t> QueryNumber(const Exchange& exchange, const std::string& name,
                                        std::int64_t least) {
  const std::optional<std::string> text = exchange.Query(name);
  if (!text) return std::nullopt;
  const std::optional<std::int64_t> number = ParseInteger<std::int64_t>(*text);
  if (!number || *number < least)
    FailOnField(name, fmt::format("a whole number from {} on", least));
  return number;
}

bool QueryFlag(const Exchange& exchange, const std::string& name) {
  const std::string value = exchange.Query(name).value_or("false");
  if (value != "true" && value != "false" && value != "1" && value != "0")
    FailOnField(name, "true or false");
  return value == "true" || value == "1";
}

std::vector<std::string> Fields::Texts(const char* key) const {
  const Json& value = (*this)[key];
  if (value.is_null()) return {};
  if (!value.is_array() ||
      !std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string))) {
    FailOnField(key, "a list of strings");
  }
  return value.get<std::vector<std::string>>();
}

void FailOnField(std::string_view key, std::string_view wanted) {
  throw Failure{400, fmt::format("'{}' must be {}", key, wanted)};
}

void PutBytes(Json& object, const std::string& key, const std::string& bytes) {
  object[key] = Json::parse(Dump(bytes));
  if (object[key] != bytes) object[key + "_base64"] = EncodeBase64(bytes);
}

}  // namespace shunt::server::http
