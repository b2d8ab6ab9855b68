// The workspace file as a JSON Schema. The types of mount and runtime come from their tables.
#include "policy/json.h"
#include "runtime/runtime_types.h"
#include "shunt/config.h"
#include "vfs/mount_types.h"

namespace shunt {
namespace workspace::config {
namespace {

using policy::Json;

Json Described(Json schema, std::string_view description) {
  schema["description"] = description;
  return schema;
}

Json Named(std::string_view name) { return {{"$ref", fmt::format("#/definitions/{}", name)}}; }
Json Either(const Json& first, const Json& second) {
  return {{"anyOf", Json::array({first, second})}};
}
Json Choice(const std::vector<std::string_view>& words) { return {{"enum", words}}; }

// To the reader, any single value is text, and nothing is an empty list or mapping.
Json Text() { return {{"type", Json::array({"string", "number", "boolean"})}}; }
Json ListOf(Json item) {
  return {{"type", Json::array({"array", "null"})}, {"items", std::move(item)}};
}
Json MapOf(Json value) {
  return {{"type", Json::array({"object", "null"})}, {"additionalProperties", std::move(value)}};
}

Json Fields(const std::vector<std::pair<std::string_view, Json>>& fields,
            const std::vector<std::string_view>& required = {}) {
  Json schema = MapOf(false);
  schema["properties"] = Json::object();
  for (const auto& [key, value] : fields) schema["properties"][std::string(key)] = value;
  if (!required.empty()) schema["required"] = required;
  return schema;
}

Json SchemaOfKeys(std::span<const SettingKey> keys) {
  using enum SettingKey::Kind;
  std::vector<std::pair<std::string_view, Json>> fields;
  std::vector<std::string_view> required;
  for (const SettingKey& key : keys) {
    const bool is_list = key.kind == kNames || key.kind == kDirectories;
    fields.emplace_back(key.name, is_list ? ListOf(Text())
                                  : key.kind == kFlag
                                      ? Json{{"type", Json::array({"boolean", "string"})}}
                                      : Text());
    if (key.is_required) required.push_back(key.name);
  }
  return Fields(fields, required);
}

Json Has(const char* key, std::string_view value) {
  return {{"properties", {{key, {{"const", value}}}}}, {"required", Json::array({key})}};
}

Json ConfigIf(Json condition, std::span<const SettingKey> keys) {
  return {{"if", std::move(condition)},
          {"then", {{"properties", {{"config", SchemaOfKeys(keys)}}}}}};
}

Json MountSchema() {
  Json schema = Fields({{"vfs", Described(Choice(NamesOf(MountTypes())),
                                          "The type of filesystem. By default, ram.")},
                        {"mode", Named("mode")},
                        {"overlay", Described({{"type", Json::array({"boolean", "string"})}},
                                              "Keep changes in RAM until they are applied.")},
                        {"config", MapOf(true)}});
  for (const MountType& type : MountTypes())
    schema["allOf"].push_back(ConfigIf(Has("vfs", type.name), type.keys));
  return schema;
}

Json RuntimeSchema() {
  std::vector<std::string_view> types = NamesOf(runtime::RuntimeTypes());
  types.insert(types.end(), {"workspace", "vfs"});
  Json schema =
      Fields({{"name", Described(Text(), "What policies call it.")},
              {"type", Described(Choice(types), "By default, the name.")},
              {"captures", Described(ListOf(Text()), "Command names, @external or *.")},
              {"script", Described(Named("script"), "Says whether it will serve a line.")},
              {"when", Choice({"fits"})},
              {"config", MapOf(true)}},
             {"name"});
  for (const runtime::RuntimeType& type : runtime::RuntimeTypes()) {
    Json by_name = Has("name", type.name);
    by_name["not"] = {{"required", Json::array({"type"})}};
    schema["allOf"].push_back(ConfigIf(Either(Has("type", type.name), by_name), type.keys));
  }
  return Either(Choice(types), schema);
}

Json ProfileSchema() {
  const Json texts = ListOf(Text());
  const Json rules = ListOf(Either(
      Text(),
      Fields({{"reason", Text()}, {"commands", Either(texts, MapOf(texts))}, {"paths", texts}})));
  std::vector<std::pair<std::string_view, Json>> hooks;
  for (const char* hook :
       {"pre_execute", "pre_command", "pre_ops", "pre_vfs", "pre_session", "pre_network"})
    hooks.emplace_back(hook, ListOf(Named("program")));
  return Fields(
      {{"commands", Described(Fields({{"allow", texts}, {"ask", rules}, {"deny", rules}}),
                              "Rules on commands and paths.")},
       {"paths", Described(Fields({{"hide", texts}, {"show", texts}}),
                           "Files that the session does not see.")},
       {"vars", Described(Fields({{"hide", texts}}), "Variables that it does not see.")},
       {"mounts", Described(MapOf(Fields({{"mode", Named("mode")}}, {"mode"})), "Narrower modes.")},
       {"network", Named("network")},
       {"policy", Described(Fields(hooks), "Scripts that may deny or ask.")}});
}

Json NetworkSchema() {
  const Json rules = ListOf(Either(Text(), Fields({{"host", Text()},
                                                   {"methods", ListOf(Text())},
                                                   {"paths", ListOf(Text())},
                                                   {"reason", Text()}},
                                                  {"host"})));
  return Described(Fields({{"allow", rules}, {"ask", rules}, {"deny", rules}}),
                   "The hosts that can be reached. deny beats allow, and allow beats ask.");
}

Json LimitsSchema() {
  return Fields({{"timeout", Described(Text(), "The time of one line, such as 10m.")},
                 {"memory", Described(Text(), "All that a session holds, such as 512MiB.")},
                 {"output", Described(Text(), "What one line prints.")},
                 {"storage", Described(Text(), "What RAM and overlay mounts hold.")},
                 {"disk", Described(Text(), "What is added to disk mounts.")},
                 {"snapshots", Described(Text(), "The data that only snapshots hold.")},
                 {"depth", Described(Text(), "Nested functions and scripts.")},
                 {"jobs", Described(Text(), "Jobs and pipeline stages at once.")}});
}

Json WorkspaceSchema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A shunt workspace file"}};
  policy::Extend(
      schema,
      Fields({{"mode", Named("mode")},
              {"mounts", Described(MapOf(MountSchema()), "Filesystems, by their absolute paths.")},
              {"runtimes",
               Described(ListOf(RuntimeSchema()),
                         "What runs programs. The first that captures a command gets it.")},
              {"route_policy", Described(Either(Named("script"), Named("program")),
                                         "Picks a runtime for each line, or refuses it.")},
              {"env", Described(MapOf(Text()), "Variables that each session exports.")},
              {"network", Named("network")},
              {"secrets", Described(MapOf(Fields({{"value", Text()}, {"hosts", ListOf(Text())}},
                                                 {"value", "hosts"})),
                                    "Variables whose values only their hosts get to see.")},
              {"profiles", Described(MapOf(ProfileSchema()), "What a session may do, by name.")},
              {"profile", Described(Text(), "The profile of a session that names none.")},
              {"limits", LimitsSchema()}}));
  // The reader takes these in any letter case, so the words are only offered.
  schema["definitions"] = {
      {"mode", Described(Either(Choice({"read", "write", "exec"}), {{"type", "string"}}),
                         "Each allows what the one before does. Only exec runs programs.")},
      {"script",
       Either(Text(),
              Fields({{"source", Text()},
                      {"language", Either(Choice({"python", "javascript"}), {{"type", "string"}})},
                      {"name", Text()}},
                     {"source"}))},
      {"program", Fields({{"script", Named("script")}, {"runtime", Text()}}, {"script"})},
      {"network", NetworkSchema()}};
  return schema;
}

}  // namespace
}  // namespace workspace::config

std::string WorkspaceConfig::JsonSchema() {
  return workspace::config::WorkspaceSchema().dump(2) + '\n';
}

}  // namespace shunt
