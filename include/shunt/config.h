#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "shunt/error.h"
#include "shunt/file_access.h"
#include "shunt/limits.h"
#include "shunt/policy.h"
#include "shunt/profile.h"
#include "shunt/runtime.h"
#include "shunt/settings.h"

namespace [[gnu::visibility("default")]] shunt {

struct MountConfig {
  std::string vfs = "ram";   // Or "disk", "overlay", "s3" or "rclone".
  std::optional<Mode> mode;  // By default, the workspace's.
  Settings config;
  // Your own files, in place of a vfs.
  std::shared_ptr<FileStore> implementation;
  bool overlay = false;  // Keep changes in RAM until they are applied.
};

// Whether a runtime will serve a line.
using WillingFunction = std::function<bool(const RouteContext&)>;

struct RuntimeConfig {
  std::string name;
  std::string type;  // By default, the name.
  // Command names, "@external" or "*". By default, those of the type.
  std::optional<std::vector<std::string>> captures;
  Settings config;
  std::variant<std::monostate, ScriptSource, WillingFunction> script;
  // Your own runtime, in place of a type. By default it captures "@external".
  std::shared_ptr<Runtime> implementation;
  // For the sandbox: leave a command or a Python module that the host lacks to a later capturer.
  bool when_fits = false;
};

// A command of the host's own. It is admitted like any other, runs in every mode, and is called
// from many threads at once. It returns the exit status; an error or an exception gives 125.
using HostCommand = std::function<Expected<int>(Invocation&)>;

// Gets one JSON object for each event, without a newline: see docs/audit.md. Sessions call it from
// many threads at once. If it throws, what was to be recorded fails.
using AuditSink = std::function<void(std::string_view record)>;

// A sink that appends JSON Lines to a file of the host.
Expected<AuditSink> OpenAuditFile(const std::string& path);

// What a workspace file says, or the same in code.
struct WorkspaceConfig {
  // The message of an error starts with the file and line.
  static Expected<WorkspaceConfig> FromFile(const std::string& path);
  // The same YAML, or JSON, from memory. Its paths start at `directory`.
  static Expected<WorkspaceConfig> FromText(const std::string& text,
                                            const std::string& directory = ".");
  // A JSON Schema of that file, for editors.
  static std::string JsonSchema();

  Mode mode = Mode::kWrite;
  std::map<std::string, MountConfig> mounts;
  // By default sandbox, monty, quickjs and workspace.
  std::optional<std::vector<RuntimeConfig>> runtimes;
  // The interpreter of a sandbox that names none, without the packages that were installed beside
  // it. By default, the python3 on this program's PATH.
  std::string default_python;
  // A bare ScriptSource is an expression script.
  std::variant<std::monostate, ScriptSource, PolicyProgram, RouteFunction> route_policy;
  std::vector<Policy> policies;
  // By name. Policies and results see them as served by the runtime "host".
  std::map<std::string, HostCommand> commands;
  std::map<std::string, std::string> env;
  Limits limits;
  std::map<std::string, Profile> profiles;
  std::string profile;  // Of the default session, and of any other that names none.
  AskFunction on_ask;
  std::string approver = "on_ask";  // Who the audit says gave its answers.
  std::string state;                // A file of the host that keeps the workspace across restarts.
  AuditSink audit;
  bool audit_values = false;  // Whether records hold the values of variables.
  // If false, `audit` runs on the line's own thread, which is quicker. No limit can then stop it.
  bool audit_may_hang = true;
  NetworkRules network;
  std::map<std::string, Secret> secrets;  // By the name of the variable.
};

}  // namespace shunt
