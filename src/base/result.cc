#include "base/result.h"

#include <cstring>

namespace shunt {

std::string ErrorText(int code) {
  const char* text = strerrordesc_np(code);
  return text != nullptr ? text : "Unknown error " + std::to_string(code);
}

std::string Error::Message() const { return message.empty() ? ErrorText(code) : message; }

}  // namespace shunt
