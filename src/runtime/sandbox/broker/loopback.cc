#include "runtime/sandbox/broker/loopback.h"

#include <algorithm>

namespace shunt::runtime::sandbox {

Socket& Loopback::Add(int fd, Socket socket) {
  if (sockets_.size() >= next_sweep_) Sweep();
  return sockets_[HostId::Of(fd)] = std::move(socket);
}

Socket* Loopback::Find(HostId id) {
  const auto found = sockets_.find(id);
  return found != sockets_.end() ? &found->second : nullptr;
}

Socket* Loopback::FindBound(std::string_view place) {
  const auto found = std::ranges::find_if(
      sockets_, [&](const auto& entry) { return entry.second.place == place; });
  if (found == sockets_.end()) return nullptr;
  // One look can miss a descriptor.
  for (int look = 0; look < 2; ++look) {
    if (guests_.ListHeldFiles().contains(found->first)) return &found->second;
  }
  sockets_.erase(found);
  return nullptr;
}

std::uint16_t Loopback::NextFreePort() {
  // Linux's own range for these.
  constexpr std::uint16_t kFirst = 32768;
  constexpr std::uint16_t kCount = 28232;
  while (true) {
    ports_given_ = (ports_given_ + 1) % kCount;
    if (FindBound(PlaceOfPort(kFirst + ports_given_)) == nullptr) return kFirst + ports_given_;
  }
}

void Loopback::Tend() {
  const auto has_backlog = [](const auto& entry) { return !entry.second.backlog.empty(); };
  if (std::ranges::any_of(sockets_, has_backlog)) Sweep();
}

void Loopback::Sweep() {
  const std::set<HostId> held = guests_.ListHeldFiles();
  for (auto& [id, socket] : sockets_)
    socket.times_missed = held.contains(id) ? 0 : socket.times_missed + 1;
  std::erase_if(sockets_, [](const auto& entry) { return entry.second.times_missed >= 2; });
  next_sweep_ = sockets_.size() + kLeastBetweenSweeps;
}

}  // namespace shunt::runtime::sandbox
