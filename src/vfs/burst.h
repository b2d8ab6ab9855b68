#pragma once

#include <cstddef>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "vfs/backend.h"

namespace shunt {

// The file operations of one command. Once there are many, a mount may serve them with what
// Backend::ForBurst() gives. Any thread may call it, but only the one that made it is served so.
class Burst {
 public:
  // What stands in for `backend`, which may be that itself. It lasts as long as this does.
  Backend& Serve(const BackendPtr& backend);
  // For a tool that starts another command, which might move a directory unseen.
  void End();

 private:
  const std::thread::id owner_ = std::this_thread::get_id();
  std::size_t operations_ = 0;
  bool has_ended_ = false;
  std::vector<std::pair<BackendPtr, std::unique_ptr<Backend>>> stand_ins_;
};

inline Backend& ServerFor(const Caller& caller, const BackendPtr& backend) {
  return caller.burst != nullptr ? caller.burst->Serve(backend) : *backend;
}

}  // namespace shunt
