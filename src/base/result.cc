#include "base/result.h"

#include <cstring>

namespace shunt {

std::string IoError::Message() const {
  if (!detail.empty()) return detail;
  // Unlike strerror, this is thread-safe and ignores the host program's locale.
  const char* text = strerrordesc_np(code);
  return text != nullptr ? text : "Unknown error " + std::to_string(code);
}

}  // namespace shunt
