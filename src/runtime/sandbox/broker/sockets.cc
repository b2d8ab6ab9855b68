#include "runtime/sandbox/broker/sockets.h"

#include <sys/eventfd.h>

#include <algorithm>

namespace shunt::runtime::sandbox {

Socket::Place::~Place() {
  if (loopback != nullptr) loopback->Unbind(port, *backlog);
  backlog->Close();
}

Socket& Sockets::Add(int fd, Socket socket) {
  if (sockets_.size() >= next_sweep_) Sweep();
  const HostId id = socket.id = HostId::Of(fd);
  sockets_.erase(id);
  return sockets_.emplace(id, std::move(socket)).first->second;
}

Socket* Sockets::Find(HostId id) {
  const auto found = sockets_.find(id);
  return found != sockets_.end() ? &found->second : nullptr;
}

Socket* Sockets::FindBound(std::string_view place) {
  for (auto& [id, socket] : sockets_) {
    if (socket.place != nullptr && socket.place->name == place && IsHeld(id)) return &socket;
  }
  return nullptr;
}

bool Sockets::IsHeld(HostId id) const {
  // One look can miss a descriptor.
  for (int look = 0; look < 2; ++look) {
    if (guests_.ListHeldFiles().contains(id)) return true;
  }
  return false;
}

int Sockets::MakeBell() {
  if (!bell_) bell_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  return bell_.get();
}

void Sockets::Tend() {
  const auto has_backlog = [](const auto& entry) {
    return entry.second.is_listening && !entry.second.place->backlog->empty();
  };
  if (std::ranges::any_of(sockets_, has_backlog)) Sweep();
}

void Sockets::Sweep() {
  const std::set<HostId> held = guests_.ListHeldFiles();
  for (auto& [id, socket] : sockets_)
    socket.times_missed = held.contains(id) ? 0 : socket.times_missed + 1;
  std::erase_if(sockets_, [](const auto& entry) { return entry.second.times_missed >= 2; });
  next_sweep_ = sockets_.size() + kLeastBetweenSweeps;
}

}  // namespace shunt::runtime::sandbox
