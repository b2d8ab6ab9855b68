#pragma once

// The client for shunt's own requests, such as to S3 and Docker.

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/clock.h"

namespace shunt::http {

class CurlHandle;
class CurlList;

// By name, in lower case.
using Headers = std::map<std::string, std::string, std::less<>>;

struct HttpRequest {
  std::string method;
  std::string url;
  Headers headers;
  std::string_view body;  // It must last until the response is complete.
};

struct HttpResponse {
  bool ok() const { return status / 100 == 2; }
  // Empty if there is none.
  std::string Header(std::string_view name) const;

  int status = 0;  // 0 until the headers are complete.
  Headers headers;
  std::string body;  // What has come and was not taken away.
  bool complete = false;
};

// Each is unused if it is empty.
struct ConnectionOptions {
  std::string ca_bundle;
  std::string pinned_key;  // The base64 of its SHA-256. It is trusted in place of any certificate.
  std::string unix_socket;
  bool ignores_proxies = false;
  bool is_taken_over = false;  // See TakeSocket().
};

// One request at a time, on a socket that is kept for the next. Nothing happens between calls, so a
// slow reader holds the server back. One task uses it at a time.
class Connection {
 public:
  static Expected<std::unique_ptr<Connection>> Make(const ConnectionOptions& options);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Abandons the request before it.
  void Start(const HttpRequest& request);
  // Waits until the response is complete, or holds at least `bytes` of its body. A failure that
  // another attempt may not meet is ECONNRESET.
  Expected<void> Receive(std::size_t bytes, Deadline until = kNever);
  Expected<void> ReceiveHeaders(Deadline until);
  // Goes on until something has come, or `until`. Silence is no failure.
  Expected<void> Poll(Deadline until);
  // Whether any of the request has left, so that the server may have acted on it.
  bool has_sent() const;
  // For a server that goes on in a protocol of its own after the headers. What has come of that is
  // the body. The connection must be kept, unused, for as long as the socket is.
  UniqueFd TakeSocket();
  // Why the system could not connect, or 0.
  int connect_error() const;
  HttpResponse& response() { return response_; }

 private:
  explicit Connection(std::unique_ptr<CurlHandle> curl);

  void Configure(const ConnectionOptions& options);
  Expected<void> Step(Deadline stalled);
  bool Advance(Deadline until);
  Expected<void> Outcome();
  void OnHeader(std::string_view line);

  std::unique_ptr<CurlList> header_list_;
  HttpResponse response_;
  bool copies_sockets_ = false;
  std::vector<UniqueFd> socket_copies_;
  const std::unique_ptr<CurlHandle> curl_;
};

// Percent-encodes all but letters, digits, "-._~" and the characters of `kept`.
std::string PercentEncode(std::string_view text, std::string_view kept = {});
// A "%" that two digits do not follow stays.
std::string PercentDecode(std::string_view text);

}  // namespace shunt::http
