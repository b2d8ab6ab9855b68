#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "policy/asks.h"
#include "policy/clearance.h"
#include "policy/router.h"
#include "shunt/config.h"
#include "workspace/mounts.h"
#include "workspace/open_sessions.h"
#include "workspace/runtimes.h"
#include "workspace/state/keeper.h"

namespace shunt::workspace {

// What the sessions of one profile are given.
struct Access {
  policy::Clearance clearance;
  std::map<std::string, Mode> mount_modes;
};

// What the sessions of a workspace share. Thread-safe.
class WorkspaceCore {
 public:
  static Expected<std::shared_ptr<WorkspaceCore>> Create(WorkspaceConfig config,
                                                         const WorkersPtr& workers);
  WorkspaceCore(WorkspaceConfig settings, policy::Router line_router, WorkersPtr pools,
                MountSetPtr mounts);

  // An empty name stands for the workspace's default.
  Expected<const Access*> FindAccess(const std::string& profile) const;
  const std::map<std::string, Access>& profiles() const { return profiles_; }

  const WorkspaceConfig config;  // A fork is made from it.
  const Mode mode = config.mode;
  const Limits& limits = config.limits;
  const std::map<std::string, std::string>& env = config.env;
  const WorkersPtr workers;
  const policy::Router router;
  // Some runtime captures a name that is also one of the shell's builtins, such as echo.
  const bool captures_builtins;
  // What the shell sees of the host: that which the first sandbox's programs do. It may be null.
  Surroundings* const surroundings;
  const AuditSink& audit = config.audit;
  const bool audit_values = config.audit_values;
  policy::AskLedger asks{config.on_ask};
  Keeper keeper;
  OpenSessions open_sessions;
  TaskMutex rearranging;  // Held to open a kept session, to apply and to restore.

 private:
  std::map<std::string, Access> profiles_;  // Under "", that of sessions with no profile.
};

Expected<void> CheckVariables(const std::map<std::string, std::string>& variables);

}  // namespace shunt::workspace
