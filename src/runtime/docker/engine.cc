#include "runtime/docker/engine.h"

#include <sys/socket.h>

#include "base/processes/unreachable.h"
#include "base/tasks/budget.h"
#include "base/tasks/wait.h"

namespace shunt::runtime::docker {
namespace {

constexpr std::size_t kLargestAnswer = 16 << 20;
constexpr std::chrono::seconds kLongestAnswer{30};

[[noreturn]] void FailToReach(std::string_view host, std::string_view cause) {
  throw Unreachable{fmt::format("cannot reach the Docker engine at {}: {}", host, cause)};
}

std::unique_ptr<http::Connection> Send(const std::string& host, const EngineRequest& request,
                                       bool wants_streams) {
  constexpr std::string_view kUnix = "unix://";
  constexpr std::string_view kTcp = "tcp://";
  http::ConnectionOptions options{.ignores_proxies = true, .is_taken_over = wants_streams};
  std::string address = "docker";
  if (host.starts_with(kUnix) && host != kUnix) {
    options.unix_socket = host.substr(kUnix.size());
  } else if (host.starts_with(kTcp)) {
    address = host.substr(kTcp.size());
    if (address.ends_with('/')) address.pop_back();
    if (!address.contains(':') || address.ends_with(']')) address += ":2375";
  } else {
    FailToReach(host, host.starts_with("ssh://")
                          ? "ssh:// is not supported; forward the engine's socket and use unix://"
                      : host.starts_with("https://")
                          ? "TLS is not supported; use unix:// or plain tcp://"
                          : "the address must start with unix:// or tcp://");
  }
  auto connection = http::Connection::Make(options);
  if (!connection) FailToReach(host, connection.error().Message());
  http::Headers headers{{"content-type", "application/json"}};
  if (wants_streams) headers.insert({{"connection", "Upgrade"}, {"upgrade", "tcp"}});
  (*connection)->Start({request.method, "http://" + address + request.path, headers, request.json});
  return *std::move(connection);
}

void Require(const Expected<void>& received, const std::string& host,
             const http::Connection& connection) {
  if (received) return;
  const int error = connection.connect_error();
  FailToReach(host, error != 0 ? ErrorText(error) : received.error().Message());
}

}  // namespace

HttpResponse CallEngine(const std::string& host, const EngineRequest& request) {
  const auto connection = Send(host, request, /*wants_streams=*/false);
  Require(connection->Receive(kLargestAnswer, After(kLongestAnswer)), host, *connection);
  if (!connection->response().complete) FailToReach(host, "its answer is too large");
  return std::move(connection->response());
}

Socket::Socket(std::string host, const EngineRequest& request)
    : host_(std::move(host)), connection_(Send(host_, request, /*wants_streams=*/true)) {
  const Deadline until = After(kLongestAnswer);
  Require(connection_->ReceiveHeaders(until), host_, *connection_);
  if (!is_open()) Require(connection_->Receive(kLargestAnswer, until), host_, *connection_);
  fd_ = connection_->TakeSocket();
}

std::size_t Socket::SendSome(std::string_view bytes) {
  while (true) {
    const ssize_t sent = send(fd_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    if (errno == EPIPE || errno == ECONNRESET) return 0;
    if (errno != EAGAIN && errno != EINTR) Fail(ErrorText(errno));
    WaitForFd(fd_.get(), POLLOUT);
  }
}

void Socket::FinishSending() { shutdown(fd_.get(), SHUT_WR); }

std::string_view Socket::Receive(std::span<char> buffer) {
  while (true) {
    CheckBudget();
    const ssize_t received = recv(fd_.get(), buffer.data(), buffer.size(), 0);
    if (received >= 0) return {buffer.data(), static_cast<std::size_t>(received)};
    // An engine that closes with our input unread resets the connection.
    if (errno == ECONNRESET) return {};
    if (errno != EAGAIN && errno != EINTR) Fail(ErrorText(errno));
    WaitForFd(fd_.get(), POLLIN);
  }
}

void Socket::Fail(std::string_view cause) const { FailToReach(host_, cause); }

}  // namespace shunt::runtime::docker
