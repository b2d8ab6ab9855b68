#include "base/result.h"

#include <clocale>
#include <cstring>

namespace shunt {

std::string ErrorText(int code) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  return strerror_l(code, kPlain);
}

std::string Error::Message() const { return message.empty() ? ErrorText(code) : message; }

}  // namespace shunt
