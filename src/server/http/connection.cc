#include "server/http/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

namespace shunt::server::http {
namespace {

using Clock = std::chrono::steady_clock;

bool Await(int socket, short events, Connection::Deadline until) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now()).count();
  pollfd event{socket, events};
  return left > 0 && TEMP_FAILURE_RETRY(poll(&event, 1, static_cast<int>(left))) > 0;
}

}  // namespace

Connection::~Connection() { close(socket_); }

std::string_view Connection::Peek(Deadline until) {
  if (received_.empty() && Await(socket_, POLLIN, until)) {
    std::array<char, 64 << 10> buffer;
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count > 0) received_.assign(buffer.data(), count);
  }
  return received_;
}

bool Connection::Send(std::string_view bytes) {
  constexpr std::chrono::seconds kPatience{30};
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno != EAGAIN || !Await(socket_, POLLOUT, Clock::now() + kPatience)) {
      Break();
      NoteGone();
      return false;
    }
  }
  return true;
}

void Connection::Drain() {
  shutdown(socket_, SHUT_WR);
  const Deadline until = Clock::now() + std::chrono::seconds(2);
  while (!Peek(until).empty()) received_.clear();
}

void Connection::Break() const { shutdown(socket_, SHUT_RDWR); }

void Connection::NoteGone() {
  const std::lock_guard lock(mutex_);
  is_gone_ = true;
  if (when_gone_) std::exchange(when_gone_, nullptr)();
}

void Connection::WhenGone(std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  when_gone_ = std::move(action);
  if (is_gone_ && when_gone_) std::exchange(when_gone_, nullptr)();
}

}  // namespace shunt::server::http
