#include "workspace/config/value.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/text/nearest.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::workspace::config {
namespace {

namespace fs = std::filesystem;
using Kind = YamlNode::Kind;

const char* Describe(Kind kind) {
  switch (kind) {
    case Kind::kText: return "a single value";
    case Kind::kList: return "a list";
    case Kind::kMap: return "a mapping";
    case Kind::kNull: break;
  }
  return "nothing";
}

// For names of the host, which are too many to list when none is near.
std::string SuggestIfNear(std::string_view word, const std::vector<std::string_view>& words) {
  return NearestWord(word, words).empty() ? "" : SuggestWord(word, words);
}

}  // namespace

bool IsVariableName(std::string_view name) {
  return !name.empty() && !IsDigit(name.front()) &&
         std::ranges::all_of(name, [](char c) { return IsAlnum(c) || c == '_'; });
}

std::string Value::Text() const {
  Expect(Kind::kText);
  std::string text;
  std::string_view rest = node_->text;
  while (!rest.empty()) {
    if (rest.starts_with("$${")) {
      text += "${";
      rest.remove_prefix(3);
    } else if (rest.starts_with("${")) {
      const std::size_t end = rest.find('}');
      const std::string name(rest.substr(2, end - 2));
      if (end == std::string_view::npos || !IsVariableName(name)) {
        Reject("'${' must start a variable written as ${NAME}; write '$${' for the text itself");
      }
      text += HostVariable(name);
      rest.remove_prefix(end + 1);
    } else {
      text += rest.front();
      rest.remove_prefix(1);
    }
  }
  return text;
}

std::string Value::NonEmptyText() const {
  std::string text = Text();
  if (text.empty()) Reject("may not be empty");
  return text;
}

std::string Value::HostVariable(const std::string& name) const {
  if (const char* const value = std::getenv(name.c_str())) return value;
  std::vector<std::string_view> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.push_back(Split(*entry, '=')[0]);
  Reject(fmt::format("the variable '{}' is not set{}", name, SuggestIfNear(name, names)));
}

std::string Value::HostPath() const {
  const std::string text = NonEmptyText();
  const std::string_view path = text.starts_with("./") && !text.starts_with(".//") && text != "./"
                                    ? std::string_view(text).substr(2)
                                    : text;
  return directory_ == "." ? std::string(path) : JoinPath(directory_, path);
}

void Value::RejectPath(const std::string& path, std::string_view message) const {
  std::vector<std::string> siblings;
  std::error_code error;
  if (!fs::exists(path, error)) {
    for (fs::directory_iterator entry(DirName(path), error), end; !error && entry != end;
         entry.increment(error)) {
      siblings.push_back(entry->path().filename());
    }
    std::ranges::sort(siblings);
  }
  const std::string hint = node_->text.starts_with('~')
                               ? "; write ${HOME} for '~'"
                               : SuggestIfNear(BaseName(path), {siblings.begin(), siblings.end()});
  Reject(std::string(message) + hint);
}

bool Value::Flag() const {
  return Choose("value", ToLower(TrimSpace(Text())), {"true", "false"}) == 0;
}

std::string Value::Directory() const {
  const std::string path = HostPath();
  std::error_code error;
  const fs::path directory = fs::canonical(path, error);
  if (error) RejectPath(path, path + ": " + error.message());
  if (!fs::is_directory(directory, error)) Reject(path + ": Not a directory");
  return directory;
}

std::string Value::File() const {
  const std::string path = HostPath();
  std::error_code error;
  const fs::path file = fs::canonical(path, error);
  if (error) RejectPath(path, path + ": " + error.message());
  if (fs::is_directory(file, error)) Reject(path + ": Is a directory");
  return file;
}

// The last link is kept, since it is what ties an interpreter to its virtual environment.
std::string Value::Program() const {
  File();
  const fs::path path = fs::absolute(HostPath());
  return fs::canonical(path.parent_path()) / path.filename();
}

Setting Value::ReadSetting(SettingKey::Kind kind) const {
  using enum SettingKey::Kind;
  switch (kind) {
    case kName: return NonEmptyText();
    case kText: return Text();
    case kFlag: return Flag();
    case kDirectory: return Directory();
    case kFile: return File();
    case kProgram: return Program();
    case kNames:
    case kDirectories: break;
  }
  std::vector<std::string> list;
  for (const Value& item : Items())
    list.push_back(kind == kNames ? item.NonEmptyText() : item.Directory());
  return list;
}

Settings Value::ReadSettings(std::span<const SettingKey> keys) const {
  Settings settings;
  std::vector<Field> fields;
  for (const SettingKey& key : keys) {
    fields.push_back({key.name,
                      [&](const Value& v) { settings.emplace(key.name, v.ReadSetting(key.kind)); },
                      key.is_required ? Need::kRequired : Need::kOptional});
  }
  ReadFields(fields);
  return settings;
}

ScriptSource Value::InlineScript() const {
  ScriptSource script;
  const auto read_language = [&](const Value& v) {
    if (v.Choose("language", ToLower(v.Text()), {"python", "javascript"}) == 1)
      script.language = Language::kJavaScript;
  };
  ReadFields({
      {"source", [&](const Value& v) { script.source = v.Text(); }, Need::kRequired},
      {"language", read_language},
      {"name", [&](const Value& v) { script.name = v.NonEmptyText(); }},
  });
  return script;
}

ScriptSource Value::Script() const {
  if (is_map()) return InlineScript();
  const std::string path = HostPath();
  if (path.contains('\n')) Reject("expected the path of a script, not its text");
  Expected<ScriptSource> script = ScriptSource::FromFile(path);
  if (!script) RejectPath(path, script.error().message);
  return *std::move(script);
}

std::vector<Value> Value::Items() const {
  if (!is_null()) Expect(Kind::kList);
  std::vector<Value> items;
  for (const YamlNode& item : node_->items) {
    items.emplace_back(item, directory_, fmt::format("{}[{}]", name_, items.size()));
  }
  return items;
}

std::vector<Value::Entry> Value::Entries() const {
  if (!is_null()) Expect(Kind::kMap);
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < node_->keys.size(); ++i) {
    const YamlNode& key = node_->keys[i];
    entries.push_back({{key, directory_, name_}, {node_->items[i], directory_, NameOf(key.text)}});
  }
  return entries;
}

void Value::ReadFields(const std::vector<Field>& fields) const {
  std::vector<std::string_view> keys;
  for (const Field& field : fields) keys.push_back(field.key);
  for (const Entry& entry : Entries()) entry.key.Choose("key", entry.key.node_->text, keys);
  for (const Field& field : fields) {
    const Value member = Member(field.key);
    if (member.missing_line_ == 0) {
      field.read(member);
    } else if (field.need == Need::kRequired) {
      Reject(fmt::format("the key '{}' is missing", field.key));
    }
  }
}

Value Value::Member(std::string_view key) const {
  const auto found = std::ranges::find(node_->keys, key, &YamlNode::text);
  if (found != node_->keys.end()) {
    return {node_->items[found - node_->keys.begin()], directory_, NameOf(key)};
  }
  static const YamlNode kNothing;
  Value missing(kNothing, directory_, NameOf(key));
  missing.missing_line_ = line();
  return missing;
}

std::size_t Value::Choose(std::string_view what, std::string_view word,
                          const std::vector<std::string_view>& words) const {
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  const std::string hint = words.empty() ? "; this type takes none" : SuggestWord(word, words);
  Reject(fmt::format("unknown {} '{}'{}", what, word, hint));
}

void Value::Reject(std::string_view message) const {
  throw Mistake{line(), fmt::format("{}{}{}", name_, name_.empty() ? "" : ": ", message)};
}

void Value::Expect(Kind kind) const {
  if (node_->kind == kind) return;
  const std::string found = node_->kind == Kind::kText ? fmt::format("'{:.60}'", node_->text)
                                                       : std::string(Describe(node_->kind));
  Reject(fmt::format("expected {}, found {}", Describe(kind), found));
}

std::string Value::NameOf(std::string_view key) const {
  return fmt::format("{}{}{}", name_, name_.empty() ? "" : ".", key);
}

}  // namespace shunt::workspace::config
