#pragma once

// What the server and its transport agree on. The transport, in transport/, has the sockets, TLS
// and the syntax of HTTP. It is a module that only `shunt serve` loads, since linking OpenSSL would
// slow the start of every other use of the program.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "shunt/error.h"

namespace shunt::server::http {

// Why a request gets an error. Routes throw it.
struct Failure {
  int status;
  std::string detail;
  std::string headers = {};  // Whole lines.
};

struct RequestHead {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  // By name in lower case. Commas join repeated ones.
  std::optional<std::uint64_t> length;         // Of the body. None if that comes in chunks.
  std::optional<Failure> failure;              // Set if the request is malformed.
};

// One request and its response. Thread-safe. Only ReadBody() and SendPart() wait.
class Wire {
 public:
  virtual ~Wire() = default;

  virtual const RequestHead& head() const = 0;
  // Appends some more of the body. False at its end.
  virtual std::expected<bool, Failure> ReadBody(std::string& body) = 0;

  // `headers` are whole lines. With no body, parts follow.
  virtual void Respond(int status, std::string headers, std::optional<std::string> body) = 0;
  // Waits while the client is behind. False if it takes no more.
  virtual bool SendPart(std::string part) = 0;
  virtual void EndParts() = 0;
  // Before the response: the connection takes no further request.
  virtual void CloseAfterwards() = 0;
  // Closes the connection, so that what has been sent is not taken for a whole response.
  virtual void Break() = 0;

  // Keeps `held` until the response has left the process, or never will.
  virtual void Keep(std::shared_ptr<void> held) = 0;
  // What the connection was last trusted with. Null if it has shown no token.
  virtual const std::shared_ptr<void>& place() const = 0;
  // The connection keeps `place` until it closes, and is never closed to make room for another.
  virtual void Trust(std::shared_ptr<void> place) = 0;

  virtual bool is_gone() const = 0;
  // `action` is called if the client goes before the response is complete, or at once if it has.
  virtual void WhenGone(std::function<void()> action) = 0;
};

using WirePtr = std::shared_ptr<Wire>;

struct TransportOptions {
  std::string host;
  std::uint16_t port = 0;
  std::string tls_certificate;  // The paths of two files. Empty for no TLS.
  std::string tls_key;
  // Connections that are not trusted. Past this, the oldest is closed.
  std::size_t most_strangers = 0;
  // Gets each request as soon as its head is there. It must not wait.
  std::function<void(const WirePtr&)> on_request;
};

// All connections share its one thread. Thread-safe. It must outlive every Wire's use.
class Transport {
 public:
  // Closes every connection.
  virtual ~Transport() = default;

  // Returns the server's URL. Clients wait in the kernel's queue until Start().
  virtual Expected<std::string> Bind() = 0;
  // The base64 of the SHA-256 of its TLS key, as curl pins one. Empty without TLS.
  virtual std::string key_pin() = 0;
  virtual void Start() = 0;
  virtual void StopAccepting() = 0;
  virtual void CloseConnections() = 0;
  virtual std::size_t connection_count() const = 0;
};

}  // namespace shunt::server::http

// The module's one export. The caller owns the result.
extern "C" [[gnu::visibility("default")]] shunt::server::http::Transport* ShuntMakeTransport(
    const shunt::server::http::TransportOptions& options);
