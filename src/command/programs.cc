#include "command/programs.h"

#include "base/path.h"

namespace shunt {

std::vector<std::string> FindPrograms(Launcher& launcher, std::string_view name,
                                      const Environment& env, const Files& files) {
  if (name.empty() || name.ends_with('/')) return {};
  if (!name.contains('/')) return launcher.Locate(name, env.SearchPath(), files);
  if (launcher.Locate(BaseName(name), DirName(name), files).empty()) return {};
  return {std::string(name)};
}

}  // namespace shunt
