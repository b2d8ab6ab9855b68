// Pathname expansion.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shunt::shell {

struct Shell;

// The paths that `pattern` matches under the shell's options and GLOBIGNORE, sorted.
std::vector<std::string> MatchPaths(Shell& shell, std::string_view pattern);

}  // namespace shunt::shell
