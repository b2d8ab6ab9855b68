#pragma once

#include <memory>
#include <string_view>

#include "policy/decision.h"
#include "shell/line_services.h"
#include "workspace/audit/recorder.h"
#include "workspace/line/catalog.h"
#include "workspace/line/launcher.h"

namespace shunt::workspace {

// Owns what one line and its jobs share, and puts the shell's services together from that. It is
// always owned by a shared_ptr, and lasts until the last job ends. The session outlives it.
class RunningLine final : public std::enable_shared_from_this<RunningLine>,
                          private shell::ShellGate {
 public:
  RunningLine(const WorkspaceCore& core, policy::Admission::Setup setup, shell::History& history,
              net::LocalNetwork& local_network, std::shared_ptr<shell::ProcessTable> processes,
              std::string_view text, bool is_dry_run);

  shell::LineServicesPtr services() { return {shared_from_this(), &services_}; }
  const Services& command_services() const { return services_.commands; }
  shell::ProcessTable& processes() const { return *services_.processes; }

  const WorkspaceCore& core;
  const std::unique_ptr<Recorder> recorder;  // Null without an audit.
  policy::Admission admission;
  policy::Decider decider;
  LineLauncher launcher{*this};

 private:
  std::optional<int> AdmitBuiltin(const Process& process) override;
  std::optional<std::string> AdmitVariable(std::string_view name,
                                           std::optional<std::string_view> value) override;
  void EndJob() override;

  LineCatalog catalog_{decider};
  const net::Network network_;
  const shell::LineServices services_;
};

}  // namespace shunt::workspace
