#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/claim.h"
#include "server/http/wire.h"

namespace shunt::server::http {

// For a request that is sent again with its Idempotency-Key.
inline constexpr std::size_t kLargestKeptResponse = 16 << 20;

inline Failure Unavailable(std::string cause) {
  return {503, std::move(cause), "Retry-After: 1\r\n"};
}

struct Response {
  int status = 0;
  std::string headers;  // Whole lines.
  std::string body;
};

// One request and its response, as routes see them. One thread uses it at a time.
class Exchange {
 public:
  explicit Exchange(WirePtr wire) : wire_(std::move(wire)) {}

  // These two may throw Failure.
  void ReadTarget();
  // `claim` then counts the body, `copies` times over, and later the response.
  void ReadBody(std::size_t most, std::shared_ptr<Claim> claim, std::size_t copies);
  // For a body of any size, which `take` gets in pieces.
  void StreamBody(const std::function<void(std::string_view)>& take);
  bool has_body() const { return bytes_ != nullptr; }
  const std::string& body() const { return body_; }
  std::string TakeBody() { return std::exchange(body_, {}); }
  // Only after ReadBody().
  Claim& bytes() const { return *bytes_; }

  const std::string& method() const { return wire_->head().method; }
  // The path and the query, still escaped.
  const std::string& target() const { return target_; }
  const std::string& host() const { return host_; }
  const std::string& path() const { return path_; }  // Still escaped.
  const std::multimap<std::string, std::string>& query() const { return query_; }
  std::optional<std::string> Query(const std::string& name) const;
  // `name` is in lower case. Repeated headers are joined by commas.
  std::optional<std::string> Header(const std::string& name) const;

  // For a response that has not started. Neither part holds a line end.
  void AddHeader(std::string_view name, std::string_view value);
  void Reply(int status, std::string_view type, std::string body);
  void Reply(Response response);
  void Fail(const Failure& failure);
  // A response of unknown length. The first part starts it. False if the client has gone.
  bool SendPart(std::string_view type, std::string part);
  // The part that tells the client that its request is done. EndParts() may follow later.
  void SendLastPart(std::string_view type, std::string part);
  void EndParts();
  int status() const { return status_; }
  bool has_replied() const { return status_ != 0; }

  // `commit` is called once, before the client can learn that its request is done. If it throws,
  // the client gets that failure instead. With `wants_parts`, it sees those of a stream as one
  // body. A response that was cut off has the status 0.
  void BeforeReply(std::function<void(const Response&)> commit, bool wants_parts);
  // After the route has returned.
  void Finish();

  std::string caller;  // For the log.

  Wire& wire() const { return *wire_; }

 private:
  void Start(int status, std::optional<std::string> body);
  bool Commit(const Response& response);

  const WirePtr wire_;
  std::shared_ptr<Claim> bytes_;
  std::string host_;
  std::string target_;
  std::string path_;
  std::multimap<std::string, std::string> query_;
  std::string body_;
  std::string added_headers_;
  int status_ = 0;
  bool is_broken_ = false;
  std::function<void(const Response&)> commit_;
  std::optional<std::string> parts_;
};

// What the client is told of the exception that is being handled.
Failure CurrentFailure();

// Undoes percent-encoding.
std::string Unescape(std::string_view text);

}  // namespace shunt::server::http
