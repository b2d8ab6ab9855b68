#include "runtime/docker/socket.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/scope_exit.h"
#include "base/task.h"
#include "base/wait.h"
#include "runtime/runtime.h"

namespace shunt::runtime::docker {
namespace {

constexpr std::string_view kUnixScheme = "unix://";
constexpr std::string_view kTcpScheme = "tcp://";
constexpr int kSocketType = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

std::string ErrorText(int code) { return IoError{code}.Message(); }

}  // namespace

Socket::Socket(std::string host, Deadline until) : host_(std::move(host)) {
  const std::string_view address = host_;
  if (address.starts_with(kUnixScheme)) {
    ConnectUnix(address.substr(kUnixScheme.size()), until);
  } else if (address.starts_with(kTcpScheme)) {
    ConnectTcp(address.substr(kTcpScheme.size()), until);
  } else if (address.starts_with("ssh://")) {
    Fail("ssh:// is not supported; forward the engine's socket and use unix://");
  } else if (address.starts_with("https://")) {
    Fail("TLS is not supported; use unix:// or plain tcp://");
  } else {
    Fail("the address must start with unix:// or tcp://");
  }
}

void Socket::ConnectUnix(std::string_view path, Deadline until) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) Fail(ErrorText(ENAMETOOLONG));
  path.copy(address.sun_path, path.size());
  fd_ = UniqueFd(socket(AF_UNIX, kSocketType, 0));
  if (!fd_) Fail(ErrorText(errno));
  while (connect(fd_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    // A full backlog is not something that poll() can wait for.
    if (errno != EAGAIN || Clock::now() >= until) Fail(ErrorText(errno));
    SleepUntil(After(std::chrono::milliseconds(5)));
  }
}

void Socket::ConnectTcp(std::string_view address, Deadline until) {
  if (address.ends_with('/')) address.remove_suffix(1);
  std::string port = "2375";
  if (const std::size_t colon = address.rfind(':');
      colon != std::string_view::npos && !address.ends_with(']')) {
    port = address.substr(colon + 1);
    address = address.substr(0, colon);
  }
  if (address.starts_with('[') && address.ends_with(']')) {
    address = address.substr(1, address.size() - 2);
  }

  StartWaitingTasks();
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(std::string(address).c_str(), port.c_str(), &hints, &found)) {
    Fail(gai_strerror(failure));
  }
  const ScopeExit release([&] { freeaddrinfo(found); });

  int error = 0;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    fd_ = UniqueFd(socket(one->ai_family, kSocketType, 0));
    error = fd_ && connect(fd_.get(), one->ai_addr, one->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
      Await(POLLOUT, until);
      socklen_t size = sizeof error;
      getsockopt(fd_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error != 0) continue;
    const int on = 1;
    setsockopt(fd_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return;
  }
  Fail(ErrorText(error));
}

void Socket::Await(short events, Deadline until) {
  if (!WaitForFd(fd_.get(), events, until)) Fail("it did not answer in time");
}

std::size_t Socket::SendSome(std::string_view bytes, Deadline until) {
  while (true) {
    const ssize_t sent = send(fd_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    if (errno == EPIPE || errno == ECONNRESET) return 0;
    if (errno != EAGAIN && errno != EINTR) Fail(ErrorText(errno));
    Await(POLLOUT, until);
  }
}

bool Socket::Send(std::string_view bytes, Deadline until) {
  while (!bytes.empty()) {
    const std::size_t sent = SendSome(bytes, until);
    if (sent == 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void Socket::FinishSending() { shutdown(fd_.get(), SHUT_WR); }

std::string_view Socket::Receive(std::span<char> buffer, Deadline until) {
  while (true) {
    CheckBudget();
    const ssize_t received = recv(fd_.get(), buffer.data(), buffer.size(), 0);
    if (received >= 0) return {buffer.data(), static_cast<std::size_t>(received)};
    // An engine that closes with our input unread resets the connection.
    if (errno == ECONNRESET) return {};
    if (errno != EAGAIN && errno != EINTR) Fail(ErrorText(errno));
    Await(POLLIN, until);
  }
}

void Socket::Fail(std::string_view cause) const {
  throw Unreachable{fmt::format("cannot reach the Docker engine at {}: {}", host_, cause)};
}

}  // namespace shunt::runtime::docker
