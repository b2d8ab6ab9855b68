#pragma once

#include <cstdint>
#include <string_view>

// In both, `before` is the checksum of the bytes that came earlier.

namespace shunt {

// That of gzip and zip.
std::uint32_t Crc32(std::string_view bytes, std::uint32_t before = 0);
// That of zlib's own format.
std::uint32_t Adler32(std::string_view bytes, std::uint32_t before = 1);

}  // namespace shunt
