#pragma once

// A profile that is ready to judge, and the session that it judges. The workspace owns its
// profiles, which never change.

#include <string>
#include <vector>

#include "policy/routing/router.h"
#include "policy/rules/network_rules.h"
#include "policy/rules/rules.h"
#include "policy/scripts/hooks.h"

namespace shunt::policy {

// All that judges the sessions of one profile: its rules and scripts, after the workspace's coded
// hooks. Immutable and thread-safe.
struct CompiledProfile {
  bool judges_commands() const { return rules.judges_commands() || !pre_command.empty(); }
  bool judges_files() const { return rules.judges_paths() || !pre_ops.empty(); }
  bool may_ask_about_files() const { return rules.asks_about_paths() || !pre_ops.empty(); }
  bool asks_about_hosts() const { return network.asks() || (own_network && own_network->asks()); }
  // Once a line has started.
  bool may_ask() const {
    return may_ask_about_files() || rules.asks_about_commands() || !pre_command.empty() ||
           !pre_session.empty() || !pre_network.empty() || asks_about_hosts();
  }

  std::string name;  // Empty for none.
  Rules rules;
  std::vector<LinePolicy> pre_execute;
  std::vector<Hook<CommandContext>> pre_command;
  std::vector<Hook<OpContext>> pre_ops;
  std::vector<Hook<SessionContext>> pre_session;
  std::map<std::string, Mode> mount_modes;
  HostRules network;                     // The workspace's.
  std::optional<HostRules> own_network;  // It narrows that.
  std::vector<Hook<NetworkContext>> pre_network;
};

// Whose lines are judged.
struct Identity {
  std::string session_id;
  std::string agent_id;
};

}  // namespace shunt::policy
