#pragma once

#include <poll.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

struct curl_slist;

namespace shunt::s3 {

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

// One request at a time through libcurl, on a socket that is kept for the next. Nothing happens
// between calls, so a slow reader holds the server back.
class Connection {
 public:
  // Loads the library. `ca_bundle` may be empty.
  static Result<std::unique_ptr<Connection>> Make(const std::string& ca_bundle);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Abandons the request before it.
  void Start(const HttpRequest& request);
  // Waits until the response is complete, or holds at least `bytes` of its body. A failure that
  // another attempt may not meet is ECONNRESET.
  Result<void> Receive(std::size_t bytes);
  HttpResponse& response() { return response_; }

 private:
  Connection();

  void Abandon();
  Result<void> Step(Deadline stalled);
  Result<void> Act(int socket, int events);
  void OnHeader(std::string_view line);
  void OnSocket(int socket, int wanted);

  void* multi_;
  void* easy_;
  curl_slist* header_list_ = nullptr;
  std::vector<pollfd> sockets_;
  Deadline timer_ = kNever;
  HttpResponse response_;
};

}  // namespace shunt::s3
