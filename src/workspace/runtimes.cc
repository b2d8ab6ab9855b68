#include "workspace/runtimes.h"

#include "base/nearest.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/catalog.h"
#include "runtime/sandbox/sandbox.h"
#include "shell/session_shell.h"
#include "workspace/config_errors.h"
#include "workspace/host_runtime.h"
#include "workspace/remote_runtimes.h"

namespace shunt::workspace {
namespace {

using RuntimePtr = std::shared_ptr<runtime::Runtime>;

bool IsWorkspace(std::string_view name) { return name == policy::kWorkspace || name == "vfs"; }

std::string Setting(const RuntimeConfig& config, const std::string& key) {
  const auto found = config.config.find(key);
  return found == config.config.end() ? std::string() : found->second;
}

Expected<runtime::SandboxOptions> ReadSandboxOptions(const RuntimeConfig& config,
                                                     const WorkspaceConfig& workspace) {
  const std::string files = Setting(config, "files");
  if (!files.empty() && files != "mount" && files != "none") {
    return Invalid("`files` is 'mount' or 'none', not '{}'", files);
  }
  runtime::SandboxOptions options{.mounts_workspace = files != "none",
                                  .python = Setting(config, "python"),
                                  .default_python = workspace.default_python};
  if (!options.python.empty() && !IsAbsolute(options.python))
    return Invalid("python: '{}' must be an absolute path", options.python);
  for (const auto& [path, mount] : workspace.mounts) {
    if (mount.vfs == "disk" && mount.mode != Mode::kRead)
      options.writable_folders.push_back(mount.config.at("root"));
  }
  const std::string host_paths = Setting(config, "host_paths");
  for (const std::string_view written : Split(host_paths, '\n')) {
    if (written.empty()) continue;
    std::string path = NormalizePath("/", written);
    if (!IsAbsolute(written) || !runtime::CanShowInSandbox(path)) {
      return Invalid(
          "host_paths: '{}' must be an absolute path below /, and not in /proc, /sys or /dev",
          written);
    }
    options.host_paths.push_back(std::move(path));
  }
  return options;
}

Expected<RuntimePtr> MakeRuntime(const RuntimeConfig& config, const WorkspaceConfig& workspace,
                                 const WorkersPtr& workers) {
  if (config.implementation != nullptr) return AdaptHostRuntime(config.implementation);
  const std::string& type = config.type.empty() ? config.name : config.type;
  if (type == "docker") return MakeDockerRuntime(config.config, workers);
  if (type == "ssh") return MakeSshRuntime(config.config, workers);
  if (type == "sandbox") {
    SHUNT_TRY(CheckSettings(config.config, {}, {"files", "host_paths", "python"}));
    return runtime::MakeSandbox(SHUNT_TRY(ReadSandboxOptions(config, workspace)), workers);
  }
  SHUNT_TRY(CheckSettings(config.config, {}, {}));
  if (type == "monty") return runtime::MakeMonty(workers);
  if (type == "quickjs") return runtime::MakeQuickJs(workers);
  if (IsWorkspace(type)) return nullptr;
  return Invalid("unknown type '{}'{}", type,
                 SuggestWord(type, {"monty", "quickjs", "sandbox", "docker", "ssh", "workspace"}));
}

Expected<void> AddCapture(const std::string& capture, policy::RuntimeEntry& entry) {
  const bool is_wide = capture == "*" || capture.starts_with('@');
  if (is_wide && entry.runtime == nullptr) return Invalid("it cannot capture '{}'", capture);
  if (capture == "*" || capture == "@line") {
    entry.captures_line = true;
  } else if (capture == "@external") {
    entry.captures_external = true;
  } else if (is_wide || capture.empty()) {
    return Invalid("'{}' is not a command name, '@external' or '*'", capture);
  } else if (shell::IsBuiltin(capture) && policy::FindProgram(capture) == nullptr) {
    return Invalid("it cannot capture '{}', which acts on the shell itself", capture);
  } else {
    entry.captures.push_back(capture);
  }
  return {};
}

Expected<policy::RuntimeEntry> MakeEntry(const RuntimeConfig& config,
                                         const WorkspaceConfig& workspace,
                                         const WorkersPtr& workers) {
  policy::RuntimeEntry entry{
      .name = IsWorkspace(config.name) ? std::string(policy::kWorkspace) : config.name,
      .runtime = SHUNT_TRY(MakeRuntime(config, workspace, workers)),
      .script = config.script,
      .when_fits = config.when_fits};
  if (entry.when_fits && (entry.runtime == nullptr || !entry.runtime->judges_fit()))
    return Invalid(
        "`when: fits` is only for the sandbox. To run every program, list `sandbox` in place of "
        "this entry or ahead of it; to keep this one for some lines, name it in a route policy");
  if (entry.name.empty()) return Invalid("it has no name");
  if (IsWorkspace(entry.name) != (entry.runtime == nullptr)) {
    return Invalid("the name 'workspace' and the type 'workspace' only go together");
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
      return Invalid("'{}' is not a command name", name);
    SHUNT_TRY(AddCapture(name, entry));
  }
  return entry;
}

}  // namespace

Expected<std::vector<policy::RuntimeEntry>> MakeRuntimes(const WorkspaceConfig& config,
                                                         const WorkersPtr& workers) {
  static const std::vector<RuntimeConfig> kDefaults{
      {.name = "sandbox", .when_fits = true}, {"monty"}, {"quickjs"}};
  std::vector<policy::RuntimeEntry> entries;
  if (!config.commands.empty())
    entries.push_back(SHUNT_TRY(Within("commands", MakeHostEntry(config.commands))));
  for (const RuntimeConfig& runtime : config.runtimes ? *config.runtimes : kDefaults) {
    if (policy::FindEntry(entries, runtime.name) != nullptr)
      return Invalid("duplicate runtime '{}'", runtime.name);
    entries.push_back(SHUNT_TRY(
        Within(fmt::format("runtime '{}'", runtime.name), MakeEntry(runtime, config, workers))));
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
  if (name == "monty") return policy::Program{program.script, runtime::MakeMonty(workers)};
  if (name == "quickjs") return policy::Program{program.script, runtime::MakeQuickJs(workers)};
  return Invalid("{}: there is no runtime '{}' to run it", program.script.name, name);
}

}  // namespace shunt::workspace
