#include "policy/scripts/script_context.h"

#include <algorithm>
#include <array>

#include "policy/catalog.h"
#include "policy/json.h"

namespace shunt::policy {
namespace {

struct FileCall {
  std::string_view op;
  std::string_view effect;
  std::string_view target;
};
constexpr auto kFileCalls = std::to_array<FileCall>({
    {"stat", "metadata", "any"},
    {"read", "read", "file"},
    {"list", "read", "dir"},
    {"readlink", "read", "link"},
    {"write", "write", "file"},
    {"mkdir", "create", "dir"},
    {"unlink", "remove", "file"},
    {"rmdir", "remove", "dir"},
    {"rename", "rename", "any"},
    {"link", "create", "file"},
    {"symlink", "create", "link"},
    {"setattr", "attr", "any"},
});

Json CallerOf(std::string_view session_id, std::string_view cwd) {
  return {{"session", {{"session_id", session_id}, {"cwd", cwd}}}};
}

bool WalksTrees(const std::string& name, std::span<const std::string> words) {
  if (name == "find" || name == "du" || name == "tree" || name == "rg") return true;
  if (name != "grep" && name != "ls") return false;
  return std::ranges::any_of(UsageOf(words).options, [](const std::string& option) {
    return option.ends_with("recursive");
  });
}

void AddCommandKeys(const auto& command, Json& json) {
  const std::span<const std::string> words = command.words;
  json["argv"] = words.subspan(words.empty() ? 0 : 1);
  json["tokens"] = words;
  json["program"] = Json::array({command.command});
  json["tool"] = !command.command.contains('/');
  json["walks"] = WalksTrees(command.command, words);
  json["write"] = !command.writes.empty();
}

std::string WithSetting(Json json, const HookSetting& setting) {
  json["cwd"] = setting.cwd;
  json["caller"] = CallerOf(json["session_id"].get<std::string>(), setting.cwd);
  Json& env = json["env"] = Json::object();
  for (const auto& [name, value] : setting.env.given()) env[name] = value;
  std::vector<std::string> mounts;
  for (const Mount& mount : setting.mounts.mounts()) {
    if (mount.path != "/") mounts.push_back(mount.path);
  }
  std::ranges::sort(mounts);
  json["mounts"] = mounts;
  return Dump(json);
}

}  // namespace

std::string ScriptContext(const RouteContext& ctx) {
  // Past this, each command's copy of the line is null, so that a policy which needs it fails.
  constexpr std::size_t kMostRepeated = 1 << 20;
  Json json = ToJson(ctx);
  json["caller"] = CallerOf(ctx.session_id, ctx.cwd);
  const Json line =
      ctx.line.size() * ctx.commands.size() <= kMostRepeated ? Json(ctx.line) : Json();
  for (std::size_t i = 0; i < ctx.commands.size(); ++i) {
    Json command = std::move(json["commands"][i]);
    AddCommandKeys(ctx.commands[i], command);
    command["line"] = line;
    for (const char* key : {"cwd", "session_id", "caller"}) command[key] = json[key];
    json["commands"][i] = std::move(command);
  }
  return Dump(json);
}

std::string ScriptContext(const CommandContext& ctx, const HookSetting& setting) {
  Json json = ToJson(ctx);
  AddCommandKeys(ctx, json);
  json["line"] = setting.line;
  return WithSetting(std::move(json), setting);
}

std::string ScriptContext(const OpContext& ctx, const HookSetting& setting) {
  const FileCall& call = *std::ranges::find(kFileCalls, ctx.op, &FileCall::op);
  const Mount& mount = setting.mounts.Find(ctx.path);
  Json json = ToJson(ctx);
  json["call"] = {{"name", ctx.op == "list" ? "readdir" : ctx.op},
                  {"effect", call.effect},
                  {"target", call.target},
                  {"creates", ctx.op == "write"},
                  {"subtree", ctx.op == "rename"}};
  json["prefix"] = mount.path == "/" ? mount.path : mount.path + '/';
  json["mode"] = mount.read_only ? "read" : setting.mode == Mode::kExec ? "exec" : "write";
  return WithSetting(std::move(json), setting);
}

std::string ScriptContext(const SessionContext& ctx, const HookSetting& setting) {
  Json json = ToJson(ctx);
  json["key"] = ctx.name;
  json["verb"] = ctx.value ? "set" : "unset";
  return WithSetting(std::move(json), setting);
}

std::string ScriptContext(const NetworkContext& ctx, const HookSetting& setting) {
  Json json = ToJson(ctx);
  json["line"] = setting.line;
  return WithSetting(std::move(json), setting);
}

}  // namespace shunt::policy
