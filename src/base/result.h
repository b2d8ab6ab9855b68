#pragma once

// Making and passing on an Error, the one type for a failure that the caller is expected to handle.

#include <fmt/core.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include "shunt/error.h"

namespace shunt {

// As strerror, but thread-safe, and whatever the host program's locale.
std::string ErrorText(int code);

// As a system call fails. `message` stands in for the code's text when there is more to say.
inline std::unexpected<Error> Fail(int code, std::string message = {}) {
  return std::unexpected(Error{std::move(message), code});
}

template <typename... Args>
std::unexpected<Error> Fail(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::vformat(format, fmt::make_format_args(args...))});
}

// Says where an error is.
template <typename T>
Expected<T> Within(std::string_view place, Expected<T> outcome) {
  if (!outcome) outcome.error().message = std::string(place) + ": " + outcome.error().Message();
  return outcome;
}

}  // namespace shunt

// Yields the value of a std::expected, or returns its error from the enclosing function.
#define SHUNT_TRY(...)                                                        \
  __extension__({                                                             \
    auto shunt_tried = (__VA_ARGS__);                                         \
    if (!shunt_tried) return std::unexpected(std::move(shunt_tried.error())); \
    *std::move(shunt_tried);                                                  \
  })
