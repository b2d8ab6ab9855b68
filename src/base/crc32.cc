#include "base/crc32.h"

#include <zlib.h>

namespace shunt {

std::uint32_t Crc32(std::string_view bytes, std::uint32_t before) {
  // zlib starts anew at a null pointer.
  if (bytes.empty()) return before;
  return static_cast<std::uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace shunt
