#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "server/mcp/server.h"

namespace shunt::server::mcp {

// One session's server, for a transport whose requests come on many threads. It exists only while
// one of them uses it, so an idle session holds no thread. Thread-safe.
class SharedServer {
 public:
  explicit SharedServer(Session session) : session_(std::move(session)) {}

  void Use(std::chrono::seconds park_for, const std::function<void(Server&)>& use);

 private:
  const Session session_;
  std::mutex mutex_;
  std::unique_ptr<Tools> tools_;
  std::unique_ptr<Server> server_;
  std::size_t users_ = 0;
};

}  // namespace shunt::server::mcp
