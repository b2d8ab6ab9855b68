#pragma once

#include <fmt/core.h>

#include <string>

namespace shunt::commands::awk {

inline constexpr int kSyntaxStatus = 1;
inline constexpr int kFatalStatus = 2;

// Ends a running program. The machine adds the place in the program and in the input.
struct FatalError {
  std::string message;
};

template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<Args...> format, Args&&... args) {
  throw FatalError{fmt::vformat(format, fmt::make_format_args(args...))};
}

}  // namespace shunt::commands::awk
