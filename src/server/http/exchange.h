#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/http/connection.h"

namespace shunt::server::http {

// Thrown to answer a request with an error.
struct Failure {
  int status;
  std::string detail;
  std::string headers = {};  // Whole lines.
};

// One request and its response.
class Exchange {
 public:
  Exchange(Connection& connection, std::size_t most_body);
  ~Exchange();
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  // False if no request came. This and Body() may throw Failure.
  bool ReadHead();
  // It is only read when asked for, so that a stranger cannot make the server hold one.
  const std::string& Body();

  const std::string& method() const { return method_; }
  const std::string& path() const { return path_; }  // Still escaped.
  const std::multimap<std::string, std::string>& query() const { return query_; }
  std::optional<std::string> Query(const std::string& name) const;
  // `name` is in lower case. Repeated headers are joined by commas.
  std::optional<std::string> Header(const std::string& name) const;

  // For a response that has not started. Neither part holds a line end.
  void AddHeader(std::string_view name, std::string_view value);
  void Reply(int status, std::string_view type, std::string_view body,
             std::string_view headers = {});
  void Fail(const Failure& failure);
  // A response of unknown length. The first part starts it. False if the client has gone.
  bool SendPart(std::string_view type, std::string_view part);
  void EndParts();
  bool has_replied() const { return has_replied_; }

  // Whether the connection can take another request.
  bool Finish();
  Connection& connection() { return connection_; }

 private:
  struct Parser;

  bool ParseUntil(const bool& done, Connection::Deadline until);
  void SplitTarget(std::string_view target);
  std::string Head(int status, std::string_view type);

  Connection& connection_;
  const std::size_t most_body_;
  std::unique_ptr<Parser> parser_;
  std::string method_;
  std::string path_;
  std::multimap<std::string, std::string> query_;
  std::map<std::string, std::string> headers_;
  std::string added_headers_;
  bool has_replied_ = false;
  bool keeps_alive_ = false;
};

// Undoes percent-encoding.
std::string Unescape(std::string_view text);

}  // namespace shunt::server::http
