#include "policy/json.h"

namespace shunt {
namespace policy {

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Expected<Json> ParseJson(std::string_view text) {
  constexpr int kDeepest = 64;
  const auto bound_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kDeepest) throw std::runtime_error("nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, bound_depth);
  } catch (const std::exception& error) {
    return Fail("{}", error.what());
  }
}

Json ObjectWithRoom(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

void Extend(Json& object, Json more) {
  Json::object_t all;
  all.reserve(object.size() + more.size());
  for (Json* part : {&object, &more}) {
    for (auto& [key, value] : part->get_ref<Json::object_t&>())
      all.emplace_back(key, std::move(value));
  }
  object = std::move(all);
}

Json ToJson(const RouteContext& ctx) {
  Json commands = Json::array();
  for (const RouteCommand& command : ctx.commands) {
    Json& entry = commands.emplace_back(ObjectWithRoom(7));
    entry["command"] = command.command;
    entry["words"] = command.words;
    entry["builtin"] = command.builtin;
    entry["paths"] = command.paths;
    entry["reads"] = command.reads;
    entry["writes"] = command.writes;
    entry["dynamic"] = command.dynamic;
  }
  Json value = ObjectWithRoom(12);
  value["line"] = ctx.line;
  value["commands"] = std::move(commands);
  value["command"] = ctx.command;
  value["builtin"] = ctx.builtin;
  value["cwd"] = ctx.cwd;
  value["env"] = ctx.env;
  value["session_id"] = ctx.session_id;
  value["agent_id"] = ctx.agent_id;
  value["mounts"] = ctx.mounts;
  value["profile"] = ctx.profile;
  value["dynamic"] = ctx.dynamic;
  return value;
}

RouteContext RouteContextFrom(const Json& value) {
  // The keys that shunt adds are optional, so that a context stored by Mirage loads too.
  const std::vector<std::string> none;
  RouteContext ctx;
  value.at("line").get_to(ctx.line);
  for (const Json& entry : value.at("commands")) {
    RouteCommand& command = ctx.commands.emplace_back();
    entry.at("command").get_to(command.command);
    entry.at("words").get_to(command.words);
    entry.at("builtin").get_to(command.builtin);
    entry.at("paths").get_to(command.paths);
    command.reads = entry.value("reads", none);
    command.writes = entry.value("writes", none);
    command.dynamic = entry.value("dynamic", false);
  }
  value.at("command").get_to(ctx.command);
  value.at("builtin").get_to(ctx.builtin);
  value.at("cwd").get_to(ctx.cwd);
  value.at("env").get_to(ctx.env);
  value.at("session_id").get_to(ctx.session_id);
  value.at("agent_id").get_to(ctx.agent_id);
  value.at("mounts").get_to(ctx.mounts);
  ctx.profile = value.value("profile", "");
  ctx.dynamic = value.value("dynamic", false);
  return ctx;
}

namespace {

// Each lists a context's keys once, for writing and for reading.
void ForEachKey(auto& ctx, const CommandContext* /*kind*/, auto visit) {
  visit("command", ctx.command);
  visit("words", ctx.words);
  visit("paths", ctx.paths);
  visit("reads", ctx.reads);
  visit("writes", ctx.writes);
  visit("runtime", ctx.runtime);
  visit("cwd", ctx.cwd);
}

void ForEachKey(auto& ctx, const OpContext* /*kind*/, auto visit) {
  visit("op", ctx.op);
  visit("path", ctx.path);
  visit("write", ctx.write);
  visit("command", ctx.command);
}

void ForEachKey(auto& ctx, const SessionContext* /*kind*/, auto visit) { visit("name", ctx.name); }

void ForEachKey(auto& ctx, const NetworkContext* /*kind*/, auto visit) {
  visit("host", ctx.host);
  visit("port", ctx.port);
  visit("command", ctx.command);
}

void ForEveryKey(auto& ctx, auto visit) {
  ForEachKey(ctx, &ctx, visit);
  visit("session_id", ctx.session_id);
  visit("agent_id", ctx.agent_id);
  visit("profile", ctx.profile);
}

Json WriteKeys(const auto& ctx) {
  Json value;
  ForEveryKey(ctx, [&](const char* key, const auto& member) { value[key] = member; });
  return value;
}

template <typename Context>
Context ReadKeys(const Json& value) {
  Context ctx;
  ForEveryKey(ctx, [&](const char* key, auto& member) { value.at(key).get_to(member); });
  return ctx;
}

SessionContext SessionContextFrom(const Json& value) {
  auto ctx = ReadKeys<SessionContext>(value);
  if (!value.at("value").is_null()) ctx.value = value.at("value").get<std::string>();
  return ctx;
}

template <typename Context>
Expected<Context> ReadContext(std::string_view json, Context (*read)(const Json&)) {
  const auto value = ParseJson(json);
  try {
    if (value) return read(*value);
    return Fail("not a context: {}", value.error().message);
  } catch (const Json::exception& error) {
    return Fail("not a context: {}", error.what());
  }
}

}  // namespace

Json ToJson(const CommandContext& ctx) { return WriteKeys(ctx); }
Json ToJson(const OpContext& ctx) { return WriteKeys(ctx); }
Json ToJson(const NetworkContext& ctx) { return WriteKeys(ctx); }

Json ToJson(const SessionContext& ctx) {
  Json json = WriteKeys(ctx);
  json["value"] = ctx.value ? Json(*ctx.value) : Json();
  return json;
}

}  // namespace policy

std::string RouteContext::ToJson() const { return policy::Dump(policy::ToJson(*this)); }
std::string CommandContext::ToJson() const { return policy::Dump(policy::ToJson(*this)); }
std::string OpContext::ToJson() const { return policy::Dump(policy::ToJson(*this)); }
std::string NetworkContext::ToJson() const { return policy::Dump(policy::ToJson(*this)); }
std::string SessionContext::ToJson() const { return policy::Dump(policy::ToJson(*this)); }

Expected<RouteContext> RouteContext::FromJson(std::string_view json) {
  return policy::ReadContext(json, policy::RouteContextFrom);
}

Expected<CommandContext> CommandContext::FromJson(std::string_view json) {
  return policy::ReadContext(json, policy::ReadKeys<CommandContext>);
}

Expected<OpContext> OpContext::FromJson(std::string_view json) {
  return policy::ReadContext(json, policy::ReadKeys<OpContext>);
}

Expected<NetworkContext> NetworkContext::FromJson(std::string_view json) {
  return policy::ReadContext(json, policy::ReadKeys<NetworkContext>);
}

Expected<SessionContext> SessionContext::FromJson(std::string_view json) {
  return policy::ReadContext(json, policy::SessionContextFrom);
}

}  // namespace shunt
