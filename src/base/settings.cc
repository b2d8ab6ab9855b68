#include "base/settings.h"

#include <algorithm>
#include <array>

#include "base/text/nearest.h"

namespace shunt {

Expected<void> CheckSettings(const Settings& settings, std::span<const SettingKey> keys) {
  using Kind = SettingKey::Kind;
  constexpr std::array kAlternatives{"a single value", "true or false", "a list"};
  for (const auto& [name, value] : settings) {
    const auto key = std::ranges::find(keys, name, &SettingKey::name);
    if (key == keys.end())
      return Fail("unknown config key '{}'{}", name, SuggestWord(name, NamesOf(keys)));
    const std::size_t wanted = key->kind >= Kind::kNames ? 2 : key->kind == Kind::kFlag ? 1 : 0;
    if (value.index() != wanted)
      return Fail("config key '{}' takes {}", name, kAlternatives[wanted]);
  }
  for (const SettingKey& key : keys) {
    if (key.is_required && !settings.contains(std::string(key.name)))
      return Fail("config lacks the key '{}'", key.name);
  }
  return {};
}

}  // namespace shunt
