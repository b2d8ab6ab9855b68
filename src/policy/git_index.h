#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shunt::policy {

// The paths in a git index of version 2, 3 or 4, whose object names have `hash_size` bytes. None if
// it is no such index.
std::optional<std::vector<std::string>> ParseGitIndex(std::string_view index,
                                                      std::size_t hash_size);

}  // namespace shunt::policy
