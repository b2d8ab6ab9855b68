#include "runtime/docker/own_container.h"

#include <poll.h>

#include "base/processes/unreachable.h"
#include "base/random_id.h"
#include "base/scope_exit.h"

namespace shunt::runtime::docker {

OwnContainer::OwnContainer(std::string host, const std::string& image, const std::string& network,
                           const std::optional<Binds>& binds)
    : container_(std::move(host), "shunt-" + RandomHex(6)) {
  const ScopeExit undo([this] {
    if (!lifeline_) Remove();
  });
  container_.RemoveUnstarted();
  lifeline_ = container_.Launch(image, network, binds);
}

bool OwnContainer::IsRunning() const {
  pollfd ended{lifeline_->fd(), POLLRDHUP};
  if (poll(&ended, 1, 0) > 0) return false;
  try {
    container_.RequireRunning();
    return true;
  } catch (const Unreachable&) {
    return false;
  }
}

void OwnContainer::Remove() noexcept {
  TryBriefly([this] { container_.Remove(); });
}

}  // namespace shunt::runtime::docker
