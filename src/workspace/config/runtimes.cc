#include "workspace/config/runtimes.h"

#include "base/result.h"
#include "base/text/nearest.h"
#include "policy/catalog.h"
#include "shell/session_shell.h"
#include "workspace/host/host_runtime.h"

namespace shunt::workspace {
namespace {

using runtime::RuntimePtr;
using runtime::RuntimeSetup;

// Null for the workspace itself.
Expected<RuntimePtr> MakeRuntime(const RuntimeConfig& config, const RuntimeSetup& setup) {
  if (config.implementation != nullptr) return AdaptHostRuntime(config.implementation);
  const std::string& name = config.type.empty() ? config.name : config.type;
  const auto types = runtime::RuntimeTypes();
  const auto type = std::ranges::find(types, name, &runtime::RuntimeType::name);
  if (type != types.end()) {
    SHUNT_TRY(CheckSettings(config.config, type->keys));
    return type->make(config.config, setup);
  }
  if (!IsWorkspace(name))
    return Fail("unknown type '{}'{}", name, SuggestWord(name, NamesOf(types)));
  SHUNT_TRY(CheckSettings(config.config, {}));
  return nullptr;
}

Expected<void> AddCapture(const std::string& capture, policy::RuntimeEntry& entry) {
  const bool is_wide = capture == "*" || capture.starts_with('@');
  if (is_wide && entry.runtime == nullptr) return Fail("it cannot capture '{}'", capture);
  if (capture == "*" || capture == "@line") {
    entry.captures_line = true;
  } else if (capture == "@external") {
    entry.captures_external = true;
  } else if (is_wide || capture.empty()) {
    return Fail("'{}' is not a command name, '@external' or '*'", capture);
  } else if (shell::IsBuiltin(capture) && policy::FindProgram(capture) == nullptr) {
    return Fail("it cannot capture '{}', which acts on the shell itself", capture);
  } else {
    entry.captures.push_back(capture);
  }
  return {};
}

Expected<policy::RuntimeEntry> MakeEntry(const RuntimeConfig& config, const RuntimeSetup& setup) {
  policy::RuntimeEntry entry{
      .name = IsWorkspace(config.name) ? std::string(policy::kWorkspace) : config.name,
      .runtime = SHUNT_TRY(MakeRuntime(config, setup)),
      .when_fits = config.when_fits};
  if (const auto* script = std::get_if<ScriptSource>(&config.script)) entry.script = *script;
  if (const auto* function = std::get_if<WillingFunction>(&config.script); function && *function)
    entry.script = policy::RuntimeEntry::Function(*function);
  if (entry.when_fits && (entry.runtime == nullptr || !entry.runtime->judges_fit()))
    return Fail(
        "`when: fits` is only for the sandbox. To run every program, list `sandbox` in place of "
        "this entry or ahead of it; to keep this one for some lines, name it in a route policy");
  if (entry.name.empty()) return Fail("it has no name");
  if (IsWorkspace(entry.name) != (entry.runtime == nullptr)) {
    return Fail("the name 'workspace' and the type 'workspace' only go together");
  }
  std::vector<std::string> captures;
  if (entry.runtime != nullptr) captures = entry.runtime->DefaultCaptures();
  for (const std::string& capture : config.captures.value_or(captures))
    SHUNT_TRY(AddCapture(capture, entry));
  return entry;
}

Expected<policy::RuntimeEntry> MakeHostEntry(const std::map<std::string, HostCommand>& commands) {
  policy::RuntimeEntry entry{.name = "host",
                             .runtime = AdaptHostRuntime(ServeHostCommands(commands)),
                             .serves_host_commands = true};
  for (const auto& [name, command] : commands) {
    if (name.empty() || name.starts_with('@') || name.find_first_of("/* \t\n") != std::string::npos)
      return Fail("'{}' is not a command name", name);
    SHUNT_TRY(AddCapture(name, entry));
  }
  return entry;
}

}  // namespace

Expected<std::vector<policy::RuntimeEntry>> MakeRuntimes(const WorkspaceConfig& config,
                                                         const RuntimeSetup& setup) {
  static const std::vector<RuntimeConfig> kDefaults{
      {.name = "sandbox", .when_fits = true}, {"monty"}, {"quickjs"}};
  std::vector<policy::RuntimeEntry> entries;
  if (!config.commands.empty())
    entries.push_back(SHUNT_TRY(Within("commands", MakeHostEntry(config.commands))));
  for (const RuntimeConfig& runtime : config.runtimes ? *config.runtimes : kDefaults) {
    if (policy::FindEntry(entries, runtime.name) != nullptr)
      return Fail("duplicate runtime '{}'", runtime.name);
    entries.push_back(
        SHUNT_TRY(Within(fmt::format("runtime '{}'", runtime.name), MakeEntry(runtime, setup))));
    // Where CPython is missing, a subset must not answer in its place.
    entries.back().needs_route = !config.runtimes && runtime.name == "monty";
  }
  if (policy::FindEntry(entries, policy::kWorkspace) == nullptr)
    entries.push_back({std::string(policy::kWorkspace)});
  return entries;
}

Expected<policy::Program> MakeProgram(const PolicyProgram& program,
                                      std::span<const policy::RuntimeEntry> entries,
                                      const WorkersPtr& workers) {
  std::string name = program.runtime;
  if (name.empty()) name = program.script.language == Language::kPython ? "monty" : "quickjs";
  const policy::RuntimeEntry* entry = policy::FindEntry(entries, name);
  if (entry != nullptr && entry->runtime != nullptr)
    return policy::Program{program.script, entry->runtime};
  if (name == "monty" || name == "quickjs")
    return policy::Program{program.script, SHUNT_TRY(MakeRuntime({name}, {workers}))};
  return Fail("{}: there is no runtime '{}' to run it", program.script.name, name);
}

}  // namespace shunt::workspace
