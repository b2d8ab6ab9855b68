#pragma once

// Looks a name up in PATH, as `which` and `type` do.

#include <string>
#include <string_view>
#include <vector>

#include "toolkit/services.h"

namespace shunt {

// The programs that `name` could run, best first. A name with a slash stands for itself or for
// none.
std::vector<std::string> FindPrograms(CommandCatalog& catalog, std::string_view name,
                                      const Environment& env, const Files& files);

}  // namespace shunt
