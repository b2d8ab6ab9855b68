#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/config.h"
#include "shunt/error.h"
#include "shunt/results.h"
#include "shunt/session.h"

namespace shunt {

class Workers;
namespace workspace {
class WorkspaceCore;
}

// The worker processes that workspaces share. Copies share them too.
class Engine {
 public:
  // By default, the worker programs are looked for beside the running program, then where they
  // were installed.
  explicit Engine(std::string worker_directory = {});

  // The engine of every workspace that is not given one.
  static Engine Shared();

 private:
  friend class Workspace;
  explicit Engine(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

  std::shared_ptr<Workers> workers_;
};

// Mounts, runtimes and policies, with any number of sessions. A copy refers to the same workspace.
// Thread-safe.
class Workspace {
 public:
  static Expected<Workspace> Create(WorkspaceConfig config,
                                    const Engine& engine = Engine::Shared());
  static Expected<Workspace> FromFile(const std::string& path,
                                      const Engine& engine = Engine::Shared());

  Expected<Session> NewSession(const SessionOptions& options = {}) const;
  const Session& default_session() const { return default_session_; }

  // On the default session.
  LineResult Run(std::string_view line, const RunOptions& options = {}) const {
    return default_session_.Run(line, options);
  }
  Explanation Explain(std::string_view line, const RunOptions& options = {}) const {
    return default_session_.Explain(line, options);
  }

  // Oldest first.
  std::vector<PendingAsk> Asks() const;
  // The answer takes effect when the line is tried again.
  Expected<void> Answer(std::string_view ask_id, AskAnswer answer) const;

  // Decides an audit record or a stored context again, and runs nothing.
  Expected<Replayed> Replay(std::string_view json) const;

  // Parses each script, and tries each runtime.
  std::vector<Finding> Check() const;

 private:
  Workspace(std::shared_ptr<workspace::WorkspaceCore> core, Session session)
      : core_(std::move(core)), default_session_(std::move(session)) {}

  std::shared_ptr<workspace::WorkspaceCore> core_;
  Session default_session_;
};

}  // namespace shunt
