#include "shunt/workspace.h"

#include <unistd.h>

#include <utility>

#include "base/processes/workers.h"
#include "base/result.h"
#include "workspace/audit/replay.h"
#include "workspace/check.h"

namespace shunt {

Engine::Engine(std::string worker_directory)
    : workers_(std::make_shared<Workers>(std::move(worker_directory))) {}

Engine Engine::Shared() {
  // It lasts only while something uses it, so that no worker is left to stop at exit.
  static std::mutex mutex;
  static std::weak_ptr<Workers> shared;
  static pid_t owner = 0;
  const std::lock_guard lock(mutex);
  // The child of a fork must not talk to its parent's workers.
  if (std::exchange(owner, getpid()) != getpid()) shared.reset();
  std::shared_ptr<Workers> workers = shared.lock();
  if (workers == nullptr) shared = workers = std::make_shared<Workers>("");
  return Engine(std::move(workers));
}

Expected<Workspace> Workspace::FromFile(const std::string& path, const Engine& engine) {
  return Within(path, Create(SHUNT_TRY(WorkspaceConfig::FromFile(path)), engine));
}

std::vector<PendingAsk> Workspace::Asks() const { return core_->asks.Pending(); }

Expected<Replayed> Workspace::Replay(std::string_view json) const {
  try {
    return workspace::ReplayLine(*core_, json);
  } catch (const std::exception& error) {
    return Fail("{}", error.what());
  }
}

std::vector<Finding> Workspace::Check() const { return workspace::CheckWorkspace(*core_); }

}  // namespace shunt
