#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shunt::cli {

// A script for bash, zsh or fish. `subcommands` has spaces between them.
std::optional<std::string> CompletionScript(std::string_view shell, std::string_view subcommands);

}  // namespace shunt::cli
