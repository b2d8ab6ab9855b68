#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shunt::shell {

struct Shell;

// The directory that ~PREFIX stands for, if any.
std::optional<std::string> ExpandTilde(Shell& shell, std::string_view prefix);

}  // namespace shunt::shell
