#pragma once

#include <cstdint>
#include <string_view>

namespace shunt {

// The checksum of gzip and zip. `before` is that of the bytes that came earlier.
std::uint32_t Crc32(std::string_view bytes, std::uint32_t before = 0);

}  // namespace shunt
