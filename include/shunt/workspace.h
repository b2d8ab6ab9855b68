#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/config.h"
#include "shunt/error.h"
#include "shunt/results.h"
#include "shunt/session.h"

namespace [[gnu::visibility("default")]] shunt {

class Workers;
namespace workspace {
class WorkspaceCore;
}

// The worker processes that workspaces share. Copies share them too.
class Engine {
 public:
  // By default, the worker programs are those that were installed with this library.
  explicit Engine(std::string worker_directory = {});

  // The engine of every workspace that is not given one.
  static Engine Shared();

 private:
  friend class Hosting;
  friend class Workspace;
  explicit Engine(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

  std::shared_ptr<Workers> workers_;
};

struct ForkOptions {
  std::string snapshot;  // By default, the present.
  std::string state;     // A new state file for the fork. By default it has none.
};

struct ReviewOptions {
  bool ignored = false;     // Also the files that git ignores.
  bool lists_only = false;  // Leave out the diff and the id.
  bool omits_diff = false;
  std::string same_as;  // Fail unless this earlier review showed the same. It is then the id.
};

struct ApplyOptions {
  bool ignored = false;
  bool merge = false;  // Combine the edits to a text file that the host has changed too.
  bool force = false;  // Overwrite what the host has changed.
  std::string review;  // Refuse whatever differs from what this Review showed.
  std::optional<CancelToken> cancel;  // It has no effect once the first file is replaced.
  std::string by;                     // Who does it, for the audit.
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
  // One that is open, or that came from the state file, a snapshot or the forked workspace.
  Expected<Session> FindSession(const std::string& id) const;
  std::vector<std::string> Sessions() const;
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
  // The answer takes effect when the line is tried again. The audit says that `by` gave it.
  Expected<void> Answer(std::string_view ask_id, AskAnswer answer,
                        std::string_view by = "host") const;

  // The changes of the overlay mounts, at or below `paths`. With no paths, all of them.
  using Paths = std::vector<std::string>;
  Expected<std::vector<Change>> Changes(const Paths& paths = {},
                                        const ReviewOptions& options = {}) const;
  Expected<std::string> Diff(const Paths& paths = {}, const ReviewOptions& options = {}) const;
  // Both of those at one moment, with an id that an apply can rest on.
  Expected<shunt::Review> Review(const Paths& paths = {}, const ReviewOptions& options = {}) const;
  // Writes all of them to the host, or none. The error names each that stands in the way.
  Expected<void> Apply(const Paths& paths = {}, const ApplyOptions& options = {}) const;
  // With the id of a Review, it refuses whatever differs from what that showed.
  Expected<void> Discard(const Paths& paths = {}, const std::string& review = {},
                         const std::string& by = {}) const;

  // Of the RAM and overlay mounts and the sessions. No file data is copied. Without a state file,
  // it waits for the running lines. Returns the name, which is made up if none is given.
  Expected<std::string> Snapshot(std::string name = {}) const;
  std::vector<std::string> Snapshots() const;
  // Cancels the running lines and kills the jobs.
  Expected<void> Restore(const std::string& snapshot, const std::string& by = {}) const;
  Expected<void> DropSnapshot(const std::string& snapshot) const;
  // A workspace with the same policies, and its own copy of what a snapshot holds.
  Expected<Workspace> Fork(const ForkOptions& options = {}) const;

  // Decides an audit record or a stored context again, and runs nothing.
  Expected<Replayed> Replay(std::string_view json) const;

  // Suspends every session, and lets go of the state file.
  void Close() const;

  // Runs each script on a sample line, and tries each runtime.
  std::vector<Finding> Check() const;

 private:
  friend class Hosting;
  Workspace(std::shared_ptr<workspace::WorkspaceCore> core, Session session)
      : core_(std::move(core)), default_session_(std::move(session)) {}

  std::shared_ptr<workspace::WorkspaceCore> core_;
  Session default_session_;
};

}  // namespace shunt
