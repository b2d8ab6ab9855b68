#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/error.h"

// Mistakes in a WorkspaceConfig. One that came from a file has been checked already, with lines.

namespace shunt::workspace {

template <typename... Args>
std::unexpected<Error> Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::vformat(format, fmt::make_format_args(args...))});
}

// Says where an error is.
template <typename T>
Expected<T> Within(const std::string& place, Expected<T> outcome) {
  if (!outcome) outcome.error().message.insert(0, place + ": ");
  return outcome;
}

// The `config` of a mount or runtime.
Expected<void> CheckSettings(const std::map<std::string, std::string>& settings,
                             std::vector<std::string_view> required,
                             const std::vector<std::string_view>& optional);

}  // namespace shunt::workspace
