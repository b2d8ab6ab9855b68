#include <algorithm>

#include "shunt/session.h"
#include "workspace/session/session_core.h"

namespace shunt {
namespace workspace {
namespace {

// A rule about paths is left out, since it could name a hidden one.
std::vector<std::string> CommandsOf(const std::vector<Rule>& rules) {
  std::vector<std::string> patterns;
  for (const Rule& rule : rules) {
    if (rule.paths.empty())
      patterns.insert(patterns.end(), rule.commands.begin(), rule.commands.end());
  }
  return patterns;
}

std::vector<std::string> CapturesOf(const policy::RuntimeEntry& entry) {
  std::vector<std::string> captures = entry.captures;
  if (entry.captures_external) captures.emplace_back("@external");
  if (entry.captures_line) captures.emplace_back("*");
  return captures;
}

}  // namespace

SessionDescription SessionCore::Describe() const {
  const Profile written = profile().empty() ? Profile() : workspace_->config.profiles.at(profile());
  const MountsPtr mounts = AdmissionSetup().mounts;
  SessionDescription description{.allowed_commands = written.allow,
                                 .asked_commands = CommandsOf(written.ask),
                                 .denied_commands = CommandsOf(written.deny),
                                 .limits = workspace_->limits};
  for (const Mount& mount : mounts->mounts()) {
    const bool is_standard = mount.path == "/dev" || mount.path == "/.bash_history";
    if (!is_standard && !profile_.rules.HidesPath(mount.path))
      description.mounts.push_back({mount.path, !mount.read_only});
  }
  std::ranges::sort(description.mounts, {}, &SessionDescription::Mount::path);
  for (const policy::RuntimeEntry& entry : workspace_->router.entries()) {
    if (entry.runtime == nullptr || entry.needs_route) continue;
    if (workspace_->mode == Mode::kExec || !entry.needs_exec_mode())
      description.runtimes.push_back({entry.name, CapturesOf(entry), entry.runtime->Summary()});
  }
  return description;
}

}  // namespace workspace

SessionDescription Session::Describe() const { return core_->Describe(); }

}  // namespace shunt
