#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "shunt/runtime.h"
#include "workspace/config/yaml_tree.h"

namespace shunt::workspace::config {

// A place in the workspace file. Each reader throws Mistake if something else is there. Where a
// list or mapping is expected, nothing counts as an empty one.
class Value {
 public:
  enum class Need { kOptional, kRequired };

  struct Field {
    std::string_view key;
    std::function<void(const Value&)> read;
    Need need = Need::kOptional;
  };

  struct Entry;

  // `directory` is the file's. It and `node` must outlive the value.
  Value(const YamlNode& node, std::string_view directory, std::string name = {})
      : node_(&node), directory_(directory), name_(std::move(name)) {}

  bool is_null() const { return node_->kind == YamlNode::Kind::kNull; }
  bool is_map() const { return node_->kind == YamlNode::Kind::kMap; }
  int line() const { return missing_line_ != 0 ? missing_line_ : node_->line; }

  // With each ${NAME} replaced by the host's variable.
  std::string Text() const;
  std::string NonEmptyText() const;
  bool Flag() const;
  // An existing directory of the host, as an absolute path.
  std::string Directory() const;
  // An existing file of the host, as an absolute path.
  std::string File() const;
  // The same, but a link in its last component stays.
  std::string Program() const;
  // From a path, or from a mapping that holds its text.
  ScriptSource Script() const;
  // The `config` of a mount or runtime.
  Settings ReadSettings(std::span<const SettingKey> keys) const;

  std::vector<Value> Items() const;
  std::vector<Entry> Entries() const;

  // Reads a mapping in the order of `fields`, so a field can depend on those before it.
  void ReadFields(const std::vector<Field>& fields) const;
  // The value under `key` of this mapping; a null one if there is none.
  Value Member(std::string_view key) const;

  // The index of `word` in `words`. `what` is the kind of word, for the message.
  std::size_t Choose(std::string_view what, std::string_view word,
                     const std::vector<std::string_view>& words) const;

  [[noreturn]] void Reject(std::string_view message) const;

 private:
  Setting ReadSetting(SettingKey::Kind kind) const;
  void Expect(YamlNode::Kind kind) const;
  std::string HostVariable(const std::string& name) const;
  ScriptSource InlineScript() const;
  std::string HostPath() const;
  [[noreturn]] void RejectPath(const std::string& path, std::string_view message) const;
  std::string NameOf(std::string_view key) const;

  const YamlNode* node_;
  std::string_view directory_;
  std::string name_;      // Such as "runtimes[1].config".
  int missing_line_ = 0;  // For a member that is not there, the line of its mapping.
};

struct Value::Entry {
  Value key;
  Value value;
};

bool IsVariableName(std::string_view name);

}  // namespace shunt::workspace::config
