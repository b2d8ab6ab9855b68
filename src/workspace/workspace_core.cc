#include "workspace/workspace_core.h"

#include <algorithm>

#include "base/result.h"
#include "base/text/nearest.h"
#include "shell/session_shell.h"

namespace shunt::workspace {
namespace {

template <typename Function, typename Hook>
void AddCoded(const std::string& name, const Function& function, std::vector<Hook>& hooks) {
  if (function) hooks.push_back({name, typename Hook::Function(function)});
}

// Turns a configuration's policies into those that the router and admission ask.
class PolicyBuilder {
 public:
  PolicyBuilder(const WorkspaceConfig& config, std::vector<policy::RuntimeEntry> entries,
                const WorkersPtr& workers)
      : config_(config), entries_(std::move(entries)), workers_(workers) {}

  Expected<policy::Router> MakeRouter() const {
    const std::string name = "route_policy";
    std::vector<policy::LinePolicy> policies;
    if (const auto* script = std::get_if<ScriptSource>(&config_.route_policy)) {
      policies.push_back({name, *script});
    } else if (const auto* program = std::get_if<PolicyProgram>(&config_.route_policy)) {
      policies.push_back({name, SHUNT_TRY(MakeProgram(*program, entries_, workers_))});
    } else if (const auto* function = std::get_if<RouteFunction>(&config_.route_policy)) {
      AddCoded(name, *function, policies);
    }
    for (const Policy& coded : config_.policies) {
      AddCoded(coded.name, coded.pre_execute, policies);
    }
    return policy::Router(entries_, std::move(policies));
  }

  Expected<policy::CompiledProfile> Compile(const std::string& name, const Profile& profile) const {
    auto rules = policy::Rules::Compile(name, profile);
    if (!rules) return Fail("{}", rules.error().message);
    policy::CompiledProfile compiled{
        .name = name, .rules = *std::move(rules), .mount_modes = profile.mounts};
    compiled.network = SHUNT_TRY(policy::HostRules::Compile(config_.network, ""));
    if (!name.empty())
      compiled.own_network = SHUNT_TRY(policy::HostRules::Compile(profile.network, name));
    for (const Policy& coded : config_.policies) {
      AddCoded(coded.name, coded.pre_network, compiled.pre_network);
      AddCoded(coded.name, coded.pre_command, compiled.pre_command);
      AddCoded(coded.name, coded.pre_ops, compiled.pre_ops);
      AddCoded(coded.name, coded.pre_session, compiled.pre_session);
    }
    SHUNT_TRY(AddPrograms("pre_execute", profile.pre_execute, compiled.pre_execute));
    SHUNT_TRY(AddPrograms("pre_command", profile.pre_command, compiled.pre_command));
    SHUNT_TRY(AddPrograms("pre_ops", profile.pre_ops, compiled.pre_ops));
    SHUNT_TRY(AddPrograms("pre_session", profile.pre_session, compiled.pre_session));
    SHUNT_TRY(AddPrograms("pre_network", profile.pre_network, compiled.pre_network));
    for (policy::LinePolicy& scripted : compiled.pre_execute) scripted.may_route = false;
    return compiled;
  }

 private:
  template <typename Hook>
  Expected<void> AddPrograms(std::string_view stage, const std::vector<PolicyProgram>& programs,
                             std::vector<Hook>& hooks) const {
    for (const PolicyProgram& program : programs) {
      hooks.push_back({fmt::format("{} ({})", stage, program.script.name),
                       SHUNT_TRY(MakeProgram(program, entries_, workers_))});
    }
    return {};
  }

  const WorkspaceConfig& config_;
  const std::vector<policy::RuntimeEntry> entries_;
  const WorkersPtr& workers_;
};

bool CapturesBuiltin(const policy::RuntimeEntry& entry) {
  return entry.runtime != nullptr && std::ranges::any_of(entry.captures, shell::IsBuiltin);
}

Surroundings* FindSurroundings(std::span<const policy::RuntimeEntry> entries) {
  for (const policy::RuntimeEntry& entry : entries) {
    if (entry.runtime != nullptr && entry.runtime->surroundings() != nullptr)
      return entry.runtime->surroundings();
  }
  return nullptr;
}

Expected<std::vector<net::HostedSecret>> MakeSecrets(const WorkspaceConfig& config) {
  std::vector<net::HostedSecret> secrets;
  for (const auto& [name, secret] : config.secrets) {
    if (!syntax::IsName(name)) return Fail("'{}' is not a variable name", name);
    if (config.env.contains(name)) return Fail("{} is in `env` too", name);
    secrets.push_back(
        SHUNT_TRY(Within(name, net::HostedSecret::Make(name, secret.value, secret.hosts))));
    for (const auto& [variable, text] : config.env) {
      if (text.contains(secrets.back().value))
        return Fail("the value of {} is in env.{} too, where agents would see it", name, variable);
    }
  }
  return secrets;
}

std::optional<net::HostSettings> ReadHostSettings(const NetworkRules& rules) {
  if (!rules.allow && rules.ask.empty()) return std::nullopt;
  return std::make_optional<net::HostSettings>();
}

std::map<std::string, std::string> WithPlaceholders(std::map<std::string, std::string> env,
                                                    const net::Uplink& uplink) {
  for (const net::HostedSecret& secret : uplink.secrets) env[secret.name] = secret.placeholder;
  return env;
}

}  // namespace

Expected<std::shared_ptr<WorkspaceCore>> WorkspaceCore::Create(WorkspaceConfig config,
                                                               const WorkersPtr& workers) {
  SHUNT_TRY(Within("env", CheckVariables(config.env)));
  if (config.profiles.contains("")) return Fail("a profile needs a name");
  std::vector<net::HostedSecret> secrets = SHUNT_TRY(Within("secrets", MakeSecrets(config)));
  const std::vector<MountPlan> plans = SHUNT_TRY(PlanMounts(config));
  auto mounts = std::make_shared<const MountSet>(plans, config.limits.storage, Trees());
  const runtime::RuntimeSetup setup{workers, config.default_python, MountedFolders(plans)};
  const PolicyBuilder builder(config, SHUNT_TRY(MakeRuntimes(config, setup)), workers);
  std::map<std::string, policy::CompiledProfile> profiles;
  profiles.emplace("", SHUNT_TRY(builder.Compile("", {})));
  for (const auto& [name, profile] : config.profiles) {
    profiles.emplace(name, SHUNT_TRY(Within("profile " + name, builder.Compile(name, profile))));
  }
  policy::Router router = SHUNT_TRY(builder.MakeRouter());
  auto core = std::make_shared<WorkspaceCore>(std::move(config), std::move(router), workers,
                                              std::move(mounts), std::move(secrets));
  core->profiles_ = std::move(profiles);
  return core;
}

WorkspaceCore::WorkspaceCore(WorkspaceConfig settings, policy::Router line_router, WorkersPtr pools,
                             MountSetPtr mounts, std::vector<net::HostedSecret> secrets)
    : config(std::move(settings)),
      uplink{ReadHostSettings(config.network), std::move(secrets)},
      env(WithPlaceholders(config.env, uplink)),
      workers(std::move(pools)),
      router(std::move(line_router)),
      captures_builtins(std::ranges::any_of(router.entries(), CapturesBuiltin)),
      surroundings(mode == Mode::kExec ? FindSurroundings(router.entries()) : nullptr),
      audit(config.audit ? std::make_shared<const AuditSink>(config.audit) : nullptr),
      state(std::move(mounts), asks) {}

Expected<const policy::CompiledProfile*> WorkspaceCore::FindProfile(
    const std::string& profile) const {
  const std::string& name = profile.empty() ? config.profile : profile;
  if (const auto found = profiles_.find(name); found != profiles_.end()) return &found->second;
  std::vector<std::string_view> names;
  for (const auto& [known, compiled] : profiles_) {
    if (!known.empty()) names.push_back(known);
  }
  return Fail("unknown profile '{}'{}", name, SuggestWord(name, names));
}

Expected<void> CheckVariables(const std::map<std::string, std::string>& variables) {
  for (const auto& [name, value] : variables) {
    if (!syntax::IsName(name)) return Fail("'{}' is not a variable name", name);
    if (value.contains('\0')) return Fail("the value of {} holds a NUL byte", name);
  }
  return {};
}

}  // namespace shunt::workspace
