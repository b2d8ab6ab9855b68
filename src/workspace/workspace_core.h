#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/tasks/cpu_share.h"
#include "net/network.h"
#include "policy/admission/asks.h"
#include "policy/compiled_profile.h"
#include "policy/routing/router.h"
#include "shunt/config.h"
#include "workspace/config/runtimes.h"
#include "workspace/session/open_sessions.h"
#include "workspace/state/mounts.h"
#include "workspace/state/state_store.h"

namespace shunt::workspace {

// What the sessions of a workspace share. Thread-safe.
class WorkspaceCore {
 public:
  static Expected<std::shared_ptr<WorkspaceCore>> Create(WorkspaceConfig config,
                                                         const WorkersPtr& workers);
  WorkspaceCore(WorkspaceConfig settings, policy::Router line_router, WorkersPtr pools,
                MountSetPtr mounts, std::vector<net::HostedSecret> secrets);

  // An empty name stands for the workspace's default.
  Expected<const policy::CompiledProfile*> FindProfile(const std::string& profile) const;
  const std::map<std::string, policy::CompiledProfile>& profiles() const { return profiles_; }

  const WorkspaceConfig config;  // A fork is made from it.
  const Mode mode = config.mode;
  const Limits& limits = config.limits;
  const net::Uplink uplink;
  const std::map<std::string, std::string> env;  // With the secrets' placeholders.
  const WorkersPtr workers;
  const policy::Router router;
  // Some runtime captures a name that is also one of the shell's builtins, such as echo.
  const bool captures_builtins;
  // What the shell sees of the host: that which the first sandbox's programs do. It may be null.
  Surroundings* const surroundings;
  // Null for none. A write that was left behind keeps it alive.
  const std::shared_ptr<const AuditSink> audit;
  const bool audit_values = config.audit_values;
  const std::shared_ptr<CpuShare> cpu = std::make_shared<CpuShare>();
  policy::AskLedger asks{config.on_ask};
  StateStore state;
  OpenSessions open_sessions;
  TaskMutex rearranging;  // Held to open a kept session, to apply and to restore.

 private:
  std::map<std::string, policy::CompiledProfile>
      profiles_;  // Under "", that of sessions with no profile.
};

Expected<void> CheckVariables(const std::map<std::string, std::string>& variables);

}  // namespace shunt::workspace
