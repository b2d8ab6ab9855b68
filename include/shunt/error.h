#pragma once

#include <expected>
#include <string>

namespace [[gnu::visibility("default")]] shunt {

// Why a call failed. No exception leaves this API: a call that can fail returns Expected.
struct Error {
  // `message`, or if that is empty, the usual text of `code`.
  std::string Message() const;

  std::string message;  // Never empty in an error that this API returns.
  int code = 0;         // The errno value of a failed file operation; else 0.
};

template <typename T>
using Expected = std::expected<T, Error>;

}  // namespace shunt
