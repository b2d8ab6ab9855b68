#pragma once

// The keys that a type of mount or runtime takes in its `config`. The type declares them once, and
// both the workspace file and a configuration in code are checked against that.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "shunt/settings.h"

namespace shunt {

struct SettingKey {
  // In a workspace file, a path of the host must exist, and starts at the file's directory.
  enum class Kind : std::uint8_t {
    kName,  // Text that may not be empty.
    kText,
    kFlag,
    kDirectory,
    kFile,
    kProgram,  // A file whose last link is not followed.
    kNames,    // These two are lists.
    kDirectories,
  };

  std::string_view name;
  Kind kind = Kind::kName;
  bool is_required = false;
};

Expected<void> CheckSettings(const Settings& settings, std::span<const SettingKey> keys);

// The value of a key of that type, or none.
template <typename Value>
std::optional<Value> FindSetting(const Settings& settings, const std::string& key) {
  const auto found = settings.find(key);
  return found != settings.end() ? std::optional(std::get<Value>(found->second)) : std::nullopt;
}

// These two are empty for a key that is not there.
inline std::string TextOf(const Settings& settings, const std::string& key) {
  return FindSetting<std::string>(settings, key).value_or("");
}
inline std::vector<std::string> ListOf(const Settings& settings, const std::string& key) {
  return FindSetting<std::vector<std::string>>(settings, key).value_or(std::vector<std::string>());
}

// The names of keys or types.
template <typename Range>
std::vector<std::string_view> NamesOf(const Range& named) {
  std::vector<std::string_view> names;
  for (const auto& one : named) names.push_back(one.name);
  return names;
}

}  // namespace shunt
