#include "server/mcp/shared_server.h"

namespace shunt::server::mcp {

void SharedServer::Use(std::chrono::seconds park_for, const std::function<void(Server&)>& use) {
  const auto leave = [this](Server* /*server*/) {
    const std::lock_guard lock(mutex_);
    if (--users_ == 0) server_.reset();
  };
  std::unique_lock lock(mutex_);
  if (tools_ == nullptr) tools_ = std::make_unique<Tools>(session_, park_for);
  if (server_ == nullptr) server_ = std::make_unique<Server>(*tools_);
  ++users_;
  const std::unique_ptr<Server, decltype(leave)> in_use(server_.get(), leave);
  lock.unlock();
  use(*in_use);
}

}  // namespace shunt::server::mcp
