#include "toolkit/programs.h"

#include "base/text/path.h"

namespace shunt {

std::vector<std::string> FindPrograms(CommandCatalog& catalog, std::string_view name,
                                      const Environment& env, const Files& files) {
  if (name.empty() || name.ends_with('/')) return {};
  if (!name.contains('/')) return catalog.Locate(name, env.SearchPath(), files);
  if (catalog.Locate(BaseName(name), DirName(name), files).empty()) return {};
  return {std::string(name)};
}

}  // namespace shunt
