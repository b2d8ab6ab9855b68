#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/claim.h"
#include "server/http/wire.h"

namespace shunt::server::http {

// One request and its response, as routes see them. One thread uses it at a time.
class Exchange {
 public:
  explicit Exchange(WirePtr wire) : wire_(std::move(wire)) {}

  // These two may throw Failure.
  void ReadTarget();
  // `claim` then counts the body, `copies` times over, and later the response.
  void ReadBody(std::size_t most, std::shared_ptr<Claim> claim, std::size_t copies);
  std::string TakeBody() { return std::exchange(body_, {}); }
  // Only after ReadBody().
  Claim& bytes() const { return *bytes_; }

  const std::string& method() const { return wire_->head().method; }
  const std::string& host() const { return host_; }
  const std::string& path() const { return path_; }  // Still escaped.
  const std::multimap<std::string, std::string>& query() const { return query_; }
  std::optional<std::string> Query(const std::string& name) const;
  // `name` is in lower case. Repeated headers are joined by commas.
  std::optional<std::string> Header(const std::string& name) const;

  // For a response that has not started. Neither part holds a line end.
  void AddHeader(std::string_view name, std::string_view value);
  void Reply(int status, std::string_view type, std::string body);
  void Fail(const Failure& failure);
  // A response of unknown length. The first part starts it. False if the client has gone.
  bool SendPart(std::string_view type, std::string part);
  bool has_replied() const { return has_replied_; }

  Wire& wire() const { return *wire_; }

 private:
  void Start(int status, std::string_view type, std::optional<std::string> body);

  const WirePtr wire_;
  std::shared_ptr<Claim> bytes_;
  std::string host_;
  std::string path_;
  std::multimap<std::string, std::string> query_;
  std::string body_;
  std::string added_headers_;
  bool has_replied_ = false;
};

// Undoes percent-encoding.
std::string Unescape(std::string_view text);

}  // namespace shunt::server::http
