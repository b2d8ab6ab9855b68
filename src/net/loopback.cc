#include "net/loopback.h"

#include <sys/socket.h>

namespace shunt::net {

Expected<std::array<UniqueFd, 2>> MakeSocketPair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) return Fail(errno);
  return std::array{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

void Backlog::Listen(std::function<void()> on_arrival) {
  const std::lock_guard lock(mutex_);
  on_arrival_ = std::move(on_arrival);
}

void Backlog::Close() {
  const std::lock_guard lock(mutex_);
  on_arrival_ = nullptr;
  waiting_.clear();
}

Expected<void> Backlog::Offer(Connection& connection) {
  // Each waiting connection holds one of shunt's descriptors.
  constexpr std::size_t kLongest = 128;
  const std::lock_guard lock(mutex_);
  if (!on_arrival_) return Fail(ECONNREFUSED);
  if (waiting_.size() >= kLongest) return Fail(EAGAIN);
  waiting_.push_back(std::move(connection));
  on_arrival_();
  return {};
}

std::optional<Backlog::Connection> Backlog::Take() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  Connection first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

bool Backlog::empty() const {
  const std::lock_guard lock(mutex_);
  return waiting_.empty();
}

Expected<std::uint16_t> Loopback::Bind(std::uint16_t port, Binding binding) {
  const std::lock_guard lock(mutex_);
  if (port == 0) port = FindFreePort();
  for (auto [other, end] = bindings_.equal_range(port); other != end;) {
    const Binding& earlier = other->second;
    const bool clashes =
        earlier.family == binding.family || earlier.has_both_families || binding.has_both_families;
    if (clashes && earlier.is_held()) return Fail(EADDRINUSE);
    other = clashes ? bindings_.erase(other) : std::next(other);
  }
  bindings_.emplace(port, std::move(binding));
  return port;
}

void Loopback::Unbind(std::uint16_t port, const Backlog& backlog) {
  const std::lock_guard lock(mutex_);
  for (auto [bound, end] = bindings_.equal_range(port); bound != end; ++bound) {
    if (bound->second.backlog.get() == &backlog) return static_cast<void>(bindings_.erase(bound));
  }
}

Expected<void> Loopback::Connect(int family, std::uint16_t port, Backlog::Connection& connection) {
  const std::lock_guard lock(mutex_);
  for (const bool is_same_family : {true, false}) {
    for (auto [bound, end] = bindings_.equal_range(port); bound != end; ++bound) {
      if ((bound->second.family == family) == is_same_family && bound->second.is_held())
        return bound->second.backlog->Offer(connection);
    }
  }
  return Fail(ECONNREFUSED);
}

std::uint16_t Loopback::NextFreePort() {
  const std::lock_guard lock(mutex_);
  return FindFreePort();
}

// It ends, since a session has fewer descriptors than there are ports.
std::uint16_t Loopback::FindFreePort() {
  // Linux's own range for these.
  constexpr std::uint16_t kFirst = 32768;
  constexpr std::uint16_t kCount = 28232;
  do {
    ports_given_ = (ports_given_ + 1) % kCount;
  } while (bindings_.contains(kFirst + ports_given_));
  return kFirst + ports_given_;
}

}  // namespace shunt::net
