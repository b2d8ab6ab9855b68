#include "workspace/config/profiles.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/path.h"
#include "base/text/unicode.h"
#include "policy/rules/rules.h"
#include "workspace/config/network.h"

namespace shunt::workspace::config {
namespace {

template <typename Check>
std::string ReadPattern(const Value& value, Check check) {
  std::string pattern = value.Text();
  if (const auto checked = check(pattern); !checked) value.Reject(checked.error().message);
  return pattern;
}

template <typename Check>
std::vector<std::string> ReadPatterns(const Value& value, Check check) {
  std::vector<std::string> patterns;
  for (const Value& item : value.Items()) patterns.push_back(ReadPattern(item, check));
  return patterns;
}

std::vector<std::string> ReadPaths(const Value& value) {
  return ReadPatterns(value, policy::CheckPathPattern);
}

// `{rm: [paths], mv: [paths]}` makes one rule for each command.
void ReadRule(const Value& value, const std::string& file, std::vector<Rule>& rules) {
  Rule rule{.source = file.empty() ? "" : fmt::format("{}:{}", file, value.line())};
  if (!value.is_map()) {
    rule.commands.push_back(ReadPattern(value, policy::CommandPattern::Parse));
    return rules.push_back(rule);
  }
  std::vector<Value::Entry> scoped;
  const auto read_commands = [&](const Value& commands) {
    if (commands.is_map()) {
      scoped = commands.Entries();
    } else {
      rule.commands = ReadPatterns(commands, policy::CommandPattern::Parse);
    }
  };
  value.ReadFields({
      {"reason", [&](const Value& v) { rule.reason = v.NonEmptyText(); }},
      {"commands", read_commands},
      {"paths", [&](const Value& v) { rule.paths = ReadPaths(v); }},
  });
  const bool lacks_paths = rule.paths.empty() && !value.Member("paths").is_null();
  if (lacks_paths || (scoped.empty() && rule.commands.empty() && rule.paths.empty())) {
    value.Reject("this rule can never match: it names no command or no path");
  }
  if (scoped.empty()) return rules.push_back(rule);
  if (!rule.paths.empty())
    value.Reject("'commands' gives each command its paths, so 'paths' has no meaning here");
  for (const auto& [command, paths] : scoped) {
    rules.push_back({rule.reason,
                     {ReadPattern(command, policy::CommandPattern::Parse)},
                     ReadPaths(paths),
                     rule.source});
    if (rules.back().paths.empty()) command.Reject("this rule can never match: it names no path");
  }
}

void ReadCommands(const Value& value, const std::string& file, Profile& profile) {
  const auto rules_into = [&](std::vector<Rule>& rules) {
    return [&](const Value& list) {
      for (const Value& item : list.Items()) ReadRule(item, file, rules);
    };
  };
  const auto read_allow = [&](const Value& list) {
    if (list.is_null())
      list.Reject("expected a list; write [] to allow nothing, or drop the key to allow all");
    profile.allow = ReadPatterns(list, policy::CommandPattern::Parse);
  };
  value.ReadFields({{"allow", read_allow},
                    {"ask", rules_into(profile.ask)},
                    {"deny", rules_into(profile.deny)}});
}

std::map<std::string, Mode> ReadNarrowing(const Value& value, const WorkspaceConfig& config) {
  std::vector<std::string_view> mounts;
  for (const auto& [path, mount] : config.mounts) mounts.push_back(path);
  mounts.emplace_back(config.mounts.contains("/") ? "/tmp" : "/");
  std::map<std::string, Mode> modes;
  for (const Value::Entry& entry : value.Entries()) {
    const std::string path = NormalizePath("/", entry.key.Text());
    entry.key.Choose("mount", path, mounts);
    entry.value.ReadFields(
        {{"mode", [&](const Value& v) { modes[path] = ReadMode(v); }, Value::Need::kRequired}});
  }
  return modes;
}

void ReadHooks(const Value& value, const WorkspaceConfig& config, Profile& profile) {
  const auto into = [&](std::vector<PolicyProgram>& programs) {
    return [&](const Value& list) {
      for (const Value& item : list.Items()) programs.push_back(ReadProgram(item, config));
    };
  };
  value.ReadFields({
      {"pre_execute", into(profile.pre_execute)},
      {"pre_command", into(profile.pre_command)},
      {"pre_ops", into(profile.pre_ops)},
      {"pre_vfs", into(profile.pre_ops)},
      {"pre_session", into(profile.pre_session)},
      {"pre_network", into(profile.pre_network)},
  });
}

Profile ReadProfile(const Value& value, const WorkspaceConfig& config, const std::string& file) {
  Profile profile;
  const auto read_paths = [&](const Value& paths) {
    paths.ReadFields({
        {"hide", [&](const Value& v) { profile.hide_paths = ReadPaths(v); }},
        {"show", [&](const Value& v) { profile.show_paths = ReadPaths(v); }},
    });
  };
  const auto read_hidden = [&](const Value& v) {
    profile.hide_variables = ReadPatterns(v, policy::CheckVariablePattern);
  };
  value.ReadFields({
      {"commands", [&](const Value& v) { ReadCommands(v, file, profile); }},
      {"paths", read_paths},
      {"vars", [&](const Value& v) { v.ReadFields({{"hide", read_hidden}}); }},
      {"mounts", [&](const Value& v) { profile.mounts = ReadNarrowing(v, config); }},
      {"network", [&](const Value& v) { profile.network = ReadNetwork(v); }},
      {"policy", [&](const Value& v) { ReadHooks(v, config, profile); }},
  });
  // It also opens a .git that a denied path has closed.
  const auto names_paths = [](const Rule& rule) { return !rule.paths.empty(); };
  if (!profile.show_paths.empty() && profile.hide_paths.empty() &&
      std::ranges::none_of(profile.deny, names_paths))
    value.Member("paths").Reject("'show' only makes exceptions to 'hide', and nothing is hidden");
  return profile;
}

std::string ReadProgramRuntime(const Value& value, const WorkspaceConfig& config) {
  std::vector<std::string_view> names{"monty", "quickjs"};
  if (config.runtimes) {
    for (const RuntimeConfig& runtime : *config.runtimes) {
      const std::string& name = runtime.name;
      if (name != "workspace" && name != "vfs" && name != names[0] && name != names[1]) {
        names.push_back(name);
      }
    }
  }
  return std::string(names[value.Choose("runtime", value.Text(), names)]);
}

}  // namespace

Mode ReadMode(const Value& value) {
  constexpr Mode kModes[] = {Mode::kRead, Mode::kWrite, Mode::kExec};
  return kModes[value.Choose("mode", ToLower(value.Text()), {"read", "write", "exec"})];
}

PolicyProgram ReadProgram(const Value& value, const WorkspaceConfig& config) {
  PolicyProgram program;
  value.ReadFields({
      {"script", [&](const Value& v) { program.script = v.Script(); }, Value::Need::kRequired},
      {"runtime", [&](const Value& v) { program.runtime = ReadProgramRuntime(v, config); }},
  });
  return program;
}

std::map<std::string, Profile> ReadProfiles(const Value& value, const WorkspaceConfig& config,
                                            const std::string& file) {
  std::map<std::string, Profile> profiles;
  for (const auto& [name, profile] : value.Entries()) {
    profiles.emplace(name.NonEmptyText(), ReadProfile(profile, config, file));
  }
  return profiles;
}

std::string ReadProfileName(const Value& value, const WorkspaceConfig& config) {
  std::vector<std::string_view> names;
  for (const auto& [name, profile] : config.profiles) names.push_back(name);
  if (names.empty())
    value.Reject(fmt::format("unknown profile '{}'; there are no 'profiles'", value.Text()));
  return std::string(names[value.Choose("profile", value.Text(), names)]);
}

}  // namespace shunt::workspace::config
