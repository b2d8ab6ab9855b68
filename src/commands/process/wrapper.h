// What the commands that run another command have in common.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "base/result.h"

namespace shunt::commands {

// The status of a wrapper that has itself failed.
inline constexpr int kWrapperFailure = 125;

// The status for a command that could not be started.
inline int LaunchFailureStatus(const Error& error) { return error.code == ENOENT ? 127 : 126; }

// Only a shell tells a directory from other files that cannot be run.
inline std::string DescribeLaunchFailure(const Error& error) {
  return (error.code == EISDIR ? Error{.code = EACCES} : error).Message();
}

// A number that may end in s, m, h or d. Nothing if it is negative or no such number.
std::optional<std::chrono::duration<double>> ParseInterval(std::string_view text);

// A signal's name or number, or the status of a command that it killed. Dies if it is none.
int ParseSignalOrDie(std::string_view text);

}  // namespace shunt::commands
