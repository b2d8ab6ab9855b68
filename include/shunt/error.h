#pragma once

#include <expected>
#include <string>

namespace shunt {

// No exception leaves this API. A call that can fail returns Expected.
struct Error {
  std::string message;
  int code = 0;  // The errno value of a failed file operation; else 0.
};

template <typename T>
using Expected = std::expected<T, Error>;

}  // namespace shunt
