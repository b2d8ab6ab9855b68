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

// What both lists cover, as far as a list can say that.
std::vector<std::string> HostsOf(const std::vector<NetworkRule>& rules,
                                 const std::optional<std::vector<NetworkRule>>& narrower = {}) {
  std::vector<std::string> hosts;
  const auto add = [&](const NetworkRule& rule) {
    if (std::string text = policy::DescribeRule(rule); std::ranges::count(hosts, text) == 0)
      hosts.push_back(std::move(text));
  };
  const auto covers = [](const NetworkRule& wide, const NetworkRule& rule) {
    return Pattern(std::string(net::SplitPort(wide.host).first))
               .Matches(net::SplitPort(rule.host).first) ||
           wide.host == rule.host;
  };
  for (const NetworkRule& rule : rules) {
    for (const NetworkRule& other : narrower.value_or(std::vector{rule})) {
      if (covers(rule, other)) {
        add({other.host, other.methods.empty() ? rule.methods : other.methods,
             other.paths.empty() ? rule.paths : other.paths});
      } else if (covers(other, rule)) {
        add(rule);
      }
    }
  }
  return hosts;
}

void DescribeNetwork(const WorkspaceConfig& config, const NetworkRules& own,
                     SessionDescription& description) {
  const auto append = [](std::vector<std::string>& list, const std::vector<std::string>& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  description.allowed_hosts =
      HostsOf(config.network.allow.value_or(std::vector<NetworkRule>()), own.allow);
  description.asked_hosts = HostsOf(config.network.ask, own.allow);
  if (config.network.allow || !config.network.ask.empty())
    append(description.asked_hosts, HostsOf(own.ask));
  description.denied_hosts = HostsOf(config.network.deny);
  append(description.denied_hosts, HostsOf(own.deny));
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
  DescribeNetwork(workspace_->config, written.network, description);
  for (const auto& [name, secret] : workspace_->config.secrets) {
    if (!profile_.rules.HidesVariable(name)) description.secrets[name] = secret.hosts;
  }
  return description;
}

}  // namespace workspace

SessionDescription Session::Describe() const { return core_->Describe(); }

}  // namespace shunt
