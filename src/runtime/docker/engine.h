#pragma once

// Requests to a Docker engine. `host` is unix://PATH or tcp://HOST[:PORT]. Failures throw
// Unreachable.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/http/connection.h"

namespace shunt::runtime::docker {

using http::HttpResponse;

struct EngineRequest {
  std::string method;
  std::string path;
  std::string json;  // The body, if any.
};

HttpResponse CallEngine(const std::string& host, const EngineRequest& request);

// A connection that the engine has turned into the streams of a process. One task may send while
// another receives.
class Socket {
 public:
  Socket(std::string host, const EngineRequest& request);

  // If not, the response says why. Otherwise its body is the start of the output.
  bool is_open() const { return response().ok() || response().status == kSwitchingProtocols; }
  HttpResponse& response() const { return connection_->response(); }

  // Waits for room and returns how much was sent, which is 0 once the engine has hung up.
  std::size_t SendSome(std::string_view bytes);
  void FinishSending();
  // The next bytes, in `buffer`. None means the end.
  std::string_view Receive(std::span<char> buffer);
  int fd() const { return fd_.get(); }
  [[noreturn]] void Fail(std::string_view cause) const;

 private:
  static constexpr int kSwitchingProtocols = 101;

  std::string host_;
  std::unique_ptr<http::Connection> connection_;
  UniqueFd fd_;
};

}  // namespace shunt::runtime::docker
