#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/access.h"
#include "server/json.h"

namespace shunt::server::http {

// A request whose token may do what it asks. Its methods throw Failure.
struct Request {
  // The token's own session; for the operator, that of `session_id` or else the default one.
  SessionPtr Session() const;
  SessionPtr Session(const std::optional<std::string>& id) const;
  void Reply(const Json& body, int status = 200) const;
  void ReplyText(std::string json) const;
  // An empty one, which counts for the token's session.
  std::shared_ptr<Claim> NewClaim(Scarce what) const;
  // Counts one line that runs or waits.
  std::shared_ptr<Claim> ClaimLine() const;

  Service& service;
  Exchange& exchange;
  Caller caller;
  std::shared_ptr<Usage> usage;  // Of a session's token.
  std::string name;              // The last variable part of the path, other than a workspace's id.
  std::optional<KeyedRequest> keyed;
  // One of these two, for a path that names a workspace. The route's row says which.
  WorkspaceRecord record;
  WorkspacePtr hosted;
  SessionPtr own_session;  // Of a session's token.
};

// A request's body: an object with only these keys. No body is an empty object, and null is as a
// missing key. Its methods throw Failure.
class Fields {
 public:
  Fields(const Request& request, std::initializer_list<std::string_view> keys);

  const Json& operator[](const char* key) const { return Member(object_, key); }
  std::optional<std::string> Text(const char* key) const;
  // From `key`, or from KEY_base64.
  std::optional<std::string> Bytes(const std::string& key) const;
  bool Flag(const char* key) const;
  std::vector<std::string> Texts(const char* key) const;
  // Above zero.
  std::optional<double> Seconds(const char* key) const;

 private:
  Json object_ = Json::object();
};

// None for a request without an Idempotency-Key, or that changes nothing. It has its body.
std::optional<KeyedRequest> KeyOf(const Request& request);

std::optional<std::int64_t> QueryNumber(const Exchange& exchange, const std::string& name,
                                        std::int64_t least);
std::optional<double> ReadSeconds(const Json& value, std::string_view key);
bool QueryFlag(const Exchange& exchange, const std::string& name);
[[noreturn]] void FailOnField(std::string_view key, std::string_view wanted);

// Sets `key`, and also KEY_base64 if the bytes are not UTF-8.
void PutBytes(Json& object, const std::string& key, const std::string& bytes);

}  // namespace shunt::server::http
