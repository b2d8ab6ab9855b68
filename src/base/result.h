#pragma once

#include <cerrno>
#include <expected>
#include <string>
#include <utility>

namespace shunt {

// A failure that the caller is expected to handle, as it would a failed system call.
struct IoError {
  int code = 0;        // An errno value.
  std::string detail;  // Stands in for the errno text when there is more to say.

  std::string Message() const;
};

template <typename T>
using Result = std::expected<T, IoError>;

inline std::unexpected<IoError> Fail(int code, std::string detail = {}) {
  return std::unexpected(IoError{code, std::move(detail)});
}

// Yields the value of a std::expected, or returns its error from the enclosing function.
#define SHUNT_TRY(...)                                                        \
  __extension__({                                                             \
    auto shunt_tried = (__VA_ARGS__);                                         \
    if (!shunt_tried) return std::unexpected(std::move(shunt_tried.error())); \
    *std::move(shunt_tried);                                                  \
  })

}  // namespace shunt
