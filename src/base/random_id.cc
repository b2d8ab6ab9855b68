#include "base/random_id.h"

#include <fmt/core.h>
#include <sys/random.h>

#include <cerrno>
#include <chrono>
#include <system_error>

namespace shunt {

std::string RandomHex(std::size_t bytes) {
  std::string random(bytes, '\0');
  if (getentropy(random.data(), bytes) != 0) {
    throw std::system_error(errno, std::generic_category(), "getentropy");
  }
  std::string digits;
  for (const unsigned char byte : random) digits += fmt::format("{:02x}", byte);
  return digits;
}

std::string NewUuid() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  const std::string random = RandomHex(10);
  return fmt::format("{:08x}-{:04x}-7{}-{}{}-{}", milliseconds >> 16, milliseconds & 0xffff,
                     random.substr(0, 3), "89ab"[random[3] & 3], random.substr(4, 3),
                     random.substr(7, 12));
}

}  // namespace shunt
