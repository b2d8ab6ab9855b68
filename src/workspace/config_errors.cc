#include "workspace/config_errors.h"

#include <algorithm>

#include "base/nearest.h"

namespace shunt::workspace {

Expected<void> CheckSettings(const std::map<std::string, std::string>& settings,
                             std::vector<std::string_view> required,
                             const std::vector<std::string_view>& optional) {
  std::vector<std::string_view> known = required;
  known.insert(known.end(), optional.begin(), optional.end());
  for (const auto& [key, value] : settings) {
    if (std::ranges::find(known, key) == known.end()) {
      return Invalid("unknown config key '{}'{}", key, SuggestWord(key, known));
    }
    std::erase(required, key);
  }
  if (!required.empty()) return Invalid("config lacks the key '{}'", required.front());
  return {};
}

}  // namespace shunt::workspace
