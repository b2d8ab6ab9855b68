// The keys of the workspace file. docs/workspace-file.md describes them.

#include <fmt/core.h>

#include "base/result.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "shunt/config.h"
#include "vfs/mount_types.h"
#include "workspace/config/host_file.h"
#include "workspace/config/network.h"
#include "workspace/config/profiles.h"
#include "workspace/config/quantities.h"
#include "workspace/config/runtimes.h"

namespace shunt::workspace::config {
namespace {

constexpr auto kRequired = Value::Need::kRequired;

// For a `config`, which must be read even when it is missing.
void ReadLater(const Value& /*value*/) {}

MountConfig ReadMount(const Value& value) {
  MountConfig mount;
  value.ReadFields({
      {"vfs", [&](const Value& v) { mount.vfs = v.Text(); }},
      {"mode", [&](const Value& v) { mount.mode = ReadMode(v); }},
      {"overlay", [&](const Value& v) { mount.overlay = v.Flag(); }},
      {"config", ReadLater},
  });
  const Value config = value.Member("config");
  if (value.Member("vfs").is_null() && !config.Entries().empty()) {
    value.Reject("a mount with a 'config' needs the key 'vfs'");
  }
  const std::size_t type = value.Member("vfs").Choose("vfs", mount.vfs, NamesOf(MountTypes()));
  mount.config = config.ReadSettings(MountTypes()[type].keys);
  return mount;
}

std::map<std::string, MountConfig> ReadMounts(const Value& value) {
  std::map<std::string, MountConfig> mounts;
  for (const auto& [key, mount] : value.Entries()) {
    const std::string written = key.Text();
    const std::string path = NormalizePath("/", written);
    if (!IsAbsolute(written)) {
      key.Reject(fmt::format("'{}' is not an absolute path; did you mean '{}'?", written, path));
    }
    for (const std::string_view fixed : {"/dev", "/.bash_history"}) {
      if (IsWithin(path, fixed)) key.Reject(fmt::format("'{}' is shunt's own mount", fixed));
    }
    if (mounts.contains(path)) key.Reject(fmt::format("duplicate mount '{}'", path));
    mounts.emplace(path, ReadMount(mount));
  }
  return mounts;
}

std::vector<std::string> ReadCaptures(const Value& value) {
  if (value.is_null()) value.Reject("expected a list, found nothing");
  std::vector<std::string> captures;
  for (const Value& item : value.Items()) {
    const std::string& name = captures.emplace_back(item.NonEmptyText());
    if (name.starts_with('@')) item.Choose("capture", name, {"@external", "@line"});
    if (name.find_first_of(" \t\n,") != std::string::npos || (name.contains('*') && name != "*")) {
      item.Reject(fmt::format("'{}' is not one command name, '@external' or '*'", name));
    }
  }
  return captures;
}

bool ReadWhen(const Value& value) {
  value.Choose("condition", value.NonEmptyText(), {"fits"});
  return true;
}

// A wrong name is reported at `place`.
Settings ReadRuntimeSettings(const std::string& name, const Value& place, const Value& config) {
  if (IsWorkspace(name)) return config.ReadSettings({});
  std::vector<std::string_view> names = NamesOf(runtime::RuntimeTypes());
  names.push_back(policy::kWorkspace);
  const runtime::RuntimeType& type =
      runtime::RuntimeTypes()[place.Choose("runtime type", name, names)];
  Settings settings = config.ReadSettings(type.keys);
  if (const auto made = type.make(settings, {}); !made) config.Reject(made.error().message);
  return settings;
}

RuntimeConfig ReadRuntime(const Value& value) {
  RuntimeConfig runtime;
  if (value.is_map()) {
    value.ReadFields({
        {"name", [&](const Value& v) { runtime.name = v.NonEmptyText(); }, kRequired},
        {"type", [&](const Value& v) { runtime.type = v.NonEmptyText(); }},
        {"captures", [&](const Value& v) { runtime.captures = ReadCaptures(v); }},
        {"script", [&](const Value& v) { runtime.script = v.Script(); }},
        {"when", [&](const Value& v) { runtime.when_fits = ReadWhen(v); }},
        {"config", ReadLater},
    });
  } else {
    runtime.name = value.NonEmptyText();
  }
  runtime.config =
      runtime.type.empty()
          ? ReadRuntimeSettings(runtime.name, value.Member("name"), value.Member("config"))
          : ReadRuntimeSettings(runtime.type, value.Member("type"), value.Member("config"));
  return runtime;
}

std::vector<RuntimeConfig> ReadRuntimes(const Value& value) {
  std::vector<RuntimeConfig> runtimes;
  std::map<std::string, int> lines;
  for (const Value& item : value.Items()) {
    const std::string& name = runtimes.emplace_back(ReadRuntime(item)).name;
    const auto [first, is_new] = lines.emplace(name == "vfs" ? "workspace" : name, item.line());
    if (!is_new) {
      item.Reject(fmt::format("duplicate runtime '{}', first on line {}", name, first->second));
    }
  }
  return runtimes;
}

void ReadRoutePolicy(const Value& value, WorkspaceConfig& config) {
  if (value.is_map() && value.Member("source").is_null()) {
    config.route_policy = ReadProgram(value, config);
  } else {
    config.route_policy = value.Script();
  }
}

std::map<std::string, std::string> ReadEnvironment(const Value& value) {
  std::map<std::string, std::string> env;
  for (const auto& [key, text] : value.Entries()) {
    const std::string name = key.Text();
    if (!IsVariableName(name)) key.Reject(fmt::format("'{}' is not a variable name", name));
    if (!env.emplace(name, text.Text()).second) key.Reject(fmt::format("duplicate key '{}'", name));
  }
  return env;
}

Limits ReadLimits(const Value& value) {
  Limits limits;
  value.ReadFields({
      {"timeout", [&](const Value& v) { limits.timeout = ReadDuration(v); }},
      {"memory", [&](const Value& v) { limits.memory = ReadSize(v); }},
      {"output", [&](const Value& v) { limits.output = ReadSize(v); }},
      {"storage", [&](const Value& v) { limits.storage = ReadSize(v); }},
      {"disk", [&](const Value& v) { limits.disk = ReadSize(v); }},
      {"snapshots", [&](const Value& v) { limits.snapshots = ReadSize(v); }},
      {"depth", [&](const Value& v) { limits.depth = ReadCount(v); }},
      {"jobs", [&](const Value& v) { limits.jobs = ReadCount(v); }},
  });
  return limits;
}

WorkspaceConfig ReadWorkspace(const Value& value, const std::string& file) {
  WorkspaceConfig config;
  value.ReadFields({
      {"mode", [&](const Value& v) { config.mode = ReadMode(v); }},
      {"mounts", [&](const Value& v) { config.mounts = ReadMounts(v); }},
      {"runtimes",
       [&](const Value& v) {
         if (!v.is_null()) config.runtimes = ReadRuntimes(v);
       }},
      {"route_policy", [&](const Value& v) { ReadRoutePolicy(v, config); }},
      {"env", [&](const Value& v) { config.env = ReadEnvironment(v); }},
      {"network", [&](const Value& v) { config.network = ReadNetwork(v); }},
      {"secrets", [&](const Value& v) { config.secrets = ReadSecrets(v); }},
      {"profiles", [&](const Value& v) { config.profiles = ReadProfiles(v, config, file); }},
      {"profile", [&](const Value& v) { config.profile = ReadProfileName(v, config); }},
      {"limits", [&](const Value& v) { config.limits = ReadLimits(v); }},
  });
  return config;
}

// What text that was copied from a web page brings along. It can cause any kind of mistake.
std::string_view PastingHint(std::string_view source, std::size_t line_number) {
  const std::vector<std::string_view> lines = Split(source, '\n');
  const std::string_view line = line_number <= lines.size() ? lines[line_number - 1] : "";
  if (line.contains("\u00a0")) return "; this line has a no-break space, which is no space to YAML";
  return line.starts_with("```") ? "; remove the ``` lines of Markdown" : "";
}

}  // namespace
}  // namespace shunt::workspace::config

namespace shunt {

Expected<WorkspaceConfig> WorkspaceConfig::FromFile(const std::string& path) {
  namespace reader = workspace::config;
  std::string source = SHUNT_TRY(reader::ReadHostFile(path));
  // YAML ends a line at a lone CR too, but yaml-cpp does not. Text with a NUL is UTF-16.
  if (!source.contains('\0')) source = reader::WithUnixNewlines(source);
  try {
    const reader::YamlNode root = reader::ParseYaml(source);
    return reader::ReadWorkspace(reader::Value(root, DirName(path)), path);
  } catch (const reader::Mistake& mistake) {
    return Fail("{}:{}: {}{}", path, mistake.line, mistake.message,
                reader::PastingHint(source, mistake.line));
  }
}

Expected<WorkspaceConfig> WorkspaceConfig::FromText(const std::string& text,
                                                    const std::string& directory) {
  namespace reader = workspace::config;
  try {
    const reader::YamlNode root = reader::ParseYaml(reader::WithUnixNewlines(text));
    return reader::ReadWorkspace(reader::Value(root, directory), {});
  } catch (const reader::Mistake& mistake) {
    const std::string place = text.contains('\n') ? fmt::format("line {}: ", mistake.line) : "";
    return std::unexpected(Error{place + mistake.message});
  }
}

}  // namespace shunt
