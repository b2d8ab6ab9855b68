#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace [[gnu::visibility("default")]] shunt {

// The `config` of a mount or a runtime, with the keys and values of the workspace file.
using Setting = std::variant<std::string, bool, std::vector<std::string>>;
using Settings = std::map<std::string, Setting>;

}  // namespace shunt
