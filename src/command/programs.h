#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "command/process.h"

namespace shunt {

// The programs that `name` could run, best first. A name with a slash stands for itself or for
// none.
std::vector<std::string> FindPrograms(Launcher& launcher, std::string_view name,
                                      const Environment& env, const Files& files);

}  // namespace shunt
