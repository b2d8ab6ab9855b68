#include "workspace/file/types.h"

#include "workspace/remote_runtimes.h"

namespace shunt::workspace::file {
namespace {

constexpr auto kRequired = Value::Need::kRequired;

const Type& FindType(const std::vector<Type>& types, std::string_view what, std::string_view name,
                     const Value& place) {
  std::vector<std::string_view> names;
  for (const Type& type : types) names.push_back(type.name);
  return types[place.Choose(what, name, names)];
}

}  // namespace

const Type& FindMountType(std::string_view name, const Value& place) {
  static const std::vector<Type> kTypes{
      {"ram"},
      {"disk", {{"root", &Value::Directory, kRequired}}},
      {"overlay", {{"root", &Value::Directory, kRequired}}},
      {"s3",
       {{"bucket", &Value::NonEmptyText, kRequired},
        {"region", &Value::Text},
        {"endpoint_url", &Value::NonEmptyText},
        {"path_style", &Value::Text},
        {"key_prefix", &Value::Text},
        {"aws_access_key_id", &Value::NonEmptyText},
        {"aws_secret_access_key", &Value::NonEmptyText},
        {"aws_session_token", &Value::Text}}},
  };
  return FindType(kTypes, "vfs", name, place);
}

const Type& FindRuntimeType(std::string_view name, const Value& place) {
  static const std::vector<Type> kTypes{
      {"monty"},
      {"quickjs"},
      {"sandbox",
       {{"files", &Value::NonEmptyText},
        {"host_paths", &Value::Directories},
        {"python", &Value::Program}}},
      {"docker",
       {{"container", &Value::NonEmptyText},
        {"image", &Value::NonEmptyText},
        {"network", &Value::NonEmptyText},
        {"host", &Value::NonEmptyText},
        {"files", &Value::NonEmptyText},
        {"paths", &Value::WorkspacePaths}},
       CheckDockerSettings},
      {"ssh",
       {{"host", &Value::NonEmptyText, kRequired},
        {"config_file", &Value::File},
        {"files", &Value::NonEmptyText},
        {"paths", &Value::WorkspacePaths}},
       CheckSshSettings},
      {"workspace"},
      {"vfs"},
  };
  return FindType(kTypes, "runtime type", name, place);
}

std::map<std::string, std::string> ReadSettings(const Type& type, const Value& config) {
  std::map<std::string, std::string> settings;
  std::vector<Value::Field> fields;
  for (const Setting& setting : type.settings) {
    const auto read = [&](const Value& value) {
      settings.emplace(setting.key, (value.*setting.read)());
    };
    fields.push_back({setting.key, read, setting.need});
  }
  config.ReadFields(fields);
  if (type.check == nullptr) return settings;
  if (const Expected<void> checked = type.check(settings); !checked)
    config.Reject(checked.error().message);
  return settings;
}

}  // namespace shunt::workspace::file
