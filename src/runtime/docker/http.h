#pragma once

#include <string>
#include <string_view>

#include "runtime/docker/socket.h"

namespace shunt::runtime::docker {

struct HttpRequest {
  std::string_view method;
  std::string path;
  std::string json;      // The body, if any.
  bool upgrade = false;  // Asks the engine to turn the connection into a raw stream.
};

struct HttpResponse {
  bool ok() const { return status == 101 || (status >= 200 && status < 300); }

  int status = 0;
  std::string api_version;
  std::string body;  // After an upgrade, as much of the raw stream as came with the head.
};

// Sends one request and reads its response. Throws Unreachable.
HttpResponse Exchange(Socket& socket, const HttpRequest& request, Deadline until);

// Percent-encodes `text` as one segment of a path.
std::string EscapeSegment(std::string_view text);

}  // namespace shunt::runtime::docker
