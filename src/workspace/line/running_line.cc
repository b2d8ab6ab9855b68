#include "workspace/line/running_line.h"

#include "shell/run/processes.h"

namespace shunt::workspace {
namespace {

policy::Admission::Setup WithListener(policy::Admission::Setup setup, Recorder* recorder) {
  setup.listener = recorder;
  return setup;
}

}  // namespace

RunningLine::RunningLine(const WorkspaceCore& workspace, policy::Admission::Setup setup,
                         shell::History& history, net::LocalNetwork& local_network,
                         std::shared_ptr<shell::ProcessTable> processes, std::string_view text,
                         bool is_dry_run)
    : core(workspace),
      recorder(core.audit ? std::make_unique<Recorder>(core, setup.identity, setup.profile.name,
                                                       text, is_dry_run)
                          : nullptr),
      admission(WithListener(std::move(setup), recorder.get())),
      decider(core.router, admission, is_dry_run),
      network_{decider.network(), core.uplink, local_network},
      services_{.commands = {launcher, catalog_, admission.files(), core.workers.get(), &network_,
                             processes.get()},
                .gate = *this,
                .judges_commands = admission.profile().judges_commands() || core.captures_builtins,
                .judges_variables = !admission.profile().pre_session.empty(),
                .history = history,
                .processes = std::move(processes)} {}

std::optional<int> RunningLine::AdmitBuiltin(const Process& process) {
  return launcher.InterceptBuiltin(process);
}

std::optional<std::string> RunningLine::AdmitVariable(std::string_view name,
                                                      std::optional<std::string_view> value) {
  const std::optional<Refusal> refusal = admission.AdmitVariable(name, value);
  return refusal ? std::optional(refusal->reason) : std::nullopt;
}

void RunningLine::EndJob() {
  if (recorder != nullptr) recorder->ReportJobs();
}

}  // namespace shunt::workspace
