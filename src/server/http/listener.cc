#include "server/http/listener.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <thread>

namespace shunt::server::http {
namespace {

void Watch(int events, int fd, std::uint32_t kinds) {
  epoll_event event{kinds, {.fd = fd}};
  epoll_ctl(events, EPOLL_CTL_ADD, fd, &event);
}

void Enable(int socket, int level, int option) {
  const int on = 1;
  setsockopt(socket, level, option, &on, sizeof on);
}

std::string UrlOf(int socket) {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  getsockname(socket, address, &size);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return storage.ss_family == AF_INET6 ? fmt::format("http://[{}]:{}", host.data(), port.data())
                                       : fmt::format("http://{}:{}", host.data(), port.data());
}

}  // namespace

Listener::Listener(const Options& options, Handler handler)
    : options_(options),
      handler_(std::move(handler)),
      events_(epoll_create1(EPOLL_CLOEXEC)),
      stop_event_(eventfd(0, EFD_CLOEXEC)) {}

Listener::~Listener() {
  for (const int fd : {events_, stop_event_, socket_}) close(fd);
}

Expected<std::string> Listener::Bind() {
  const auto failure = [this](const char* cause) {
    return std::unexpected(
        Error{fmt::format("cannot listen on {} port {}: {}", options_.host, options_.port, cause)});
  };
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const std::string port = std::to_string(options_.port);
  if (const int error = getaddrinfo(options_.host.c_str(), port.c_str(), &wanted, &found)) {
    return failure(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  socket_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  Enable(socket_, SOL_SOCKET, SO_REUSEADDR);
  if (bind(socket_, found->ai_addr, found->ai_addrlen) != 0 || listen(socket_, SOMAXCONN) != 0) {
    return failure(std::strerror(errno));
  }
  return UrlOf(socket_);
}

void Listener::Run() {
  Watch(events_, socket_, EPOLLIN);
  Watch(events_, stop_event_, EPOLLIN);
  // One event at a time: after an accept, another's descriptor could be that of a new client.
  for (epoll_event event{}; !is_stopping_;) {
    if (epoll_wait(events_, &event, 1, -1) != 1) continue;
    if (event.data.fd == socket_) {
      Accept();
      continue;
    }
    const std::lock_guard lock(mutex_);
    const auto found = connections_.find(event.data.fd);
    if (found != connections_.end()) found->second->NoteGone();
  }
  close(std::exchange(socket_, -1));
}

void Listener::Stop() {
  is_stopping_ = true;
  eventfd_write(stop_event_, 1);
}

void Listener::Accept() {
  const int socket = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
  if (socket < 0) {
    // The client stays in the kernel's queue until a descriptor is free.
    if (errno == EMFILE || errno == ENFILE)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return;
  }
  auto owned = std::make_unique<Connection>(socket);
  Connection& connection = *owned;
  const std::lock_guard lock(mutex_);
  if (connections_.size() >= options_.most_connections) {
    return Refuse(connection,
                  fmt::format("the limit of {} connections is reached (--max-connections)",
                              options_.most_connections));
  }
  Enable(socket, IPPROTO_TCP, TCP_NODELAY);
  Enable(socket, SOL_SOCKET, SO_KEEPALIVE);
  try {
    std::thread([this, &connection] { Converse(connection); }).detach();
  } catch (const std::system_error& error) {
    return Refuse(connection, fmt::format("cannot start a thread: {}", error.what()));
  }
  Watch(events_, socket, EPOLLRDHUP | EPOLLONESHOT);
  connections_.emplace(socket, std::move(owned));
}

// A refused client gets no thread, but its socket stays open for a while: closing it over a request
// that is still arriving would destroy the answer.
void Listener::Refuse(Connection& connection, const std::string& why) {
  constexpr std::size_t kMostRefused = 128;
  Exchange(connection, 0).Fail({429, why, "Retry-After: 1\r\n"});
  shutdown(connection.socket(), SHUT_WR);
  refused_.push_back(std::make_unique<Connection>(fcntl(connection.socket(), F_DUPFD_CLOEXEC, 0)));
  if (refused_.size() > kMostRefused) refused_.pop_front();
}

void Listener::Converse(Connection& connection) {
  for (bool goes_on = true; goes_on;) {
    Exchange exchange(connection, options_.most_body);
    goes_on = Answer(exchange);
  }
  const std::lock_guard lock(mutex_);
  // A child that is being spawned may hold the socket a moment longer, and with it the watch.
  epoll_ctl(events_, EPOLL_CTL_DEL, connection.socket(), nullptr);
  connections_.erase(connection.socket());
  changed_.notify_all();
}

bool Listener::Answer(Exchange& exchange) {
  const auto count = [this](int change) {
    const std::lock_guard lock(mutex_);
    requests_ += change;
    changed_.notify_all();
  };
  bool is_counted = false;
  try {
    if (!exchange.ReadHead()) return false;
    count(1);
    is_counted = true;
    if (is_stopping_) throw Failure{503, "the server is stopping"};
    handler_(exchange);
  } catch (const Failure& failure) {
    exchange.Fail(failure);
  } catch (const std::exception& error) {
    exchange.Fail({500, fmt::format("internal error: {}", error.what())});
  }
  if (is_counted) count(-1);
  return exchange.Finish();
}

void Listener::AwaitRequests(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return requests_ == 0; });
}

void Listener::Close() {
  std::unique_lock lock(mutex_);
  for (const auto& [socket, connection] : connections_) {
    connection->Break();
    connection->NoteGone();
  }
  changed_.wait(lock, [this] { return connections_.empty(); });
}

std::size_t Listener::connection_count() {
  const std::lock_guard lock(mutex_);
  return connections_.size();
}

}  // namespace shunt::server::http
