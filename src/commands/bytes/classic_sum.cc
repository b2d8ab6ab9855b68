#include <bit>
#include <cstdint>

#include "commands/bytes/checksum.h"
#include "commands/bytes/pieces.h"

namespace shunt::commands {
namespace {

constexpr std::size_t kStride = 16;

// Row N holds the effect of a byte that N more bytes follow.
constexpr auto kCrcTable = [] {
  constexpr std::uint32_t kPolynomial = 0x04c11db7;
  std::array<std::array<std::uint32_t, 256>, kStride> table{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte << 24;
    for (auto& row : table) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ (crc >> 31 != 0 ? kPolynomial : 0);
      row[byte] = crc;
    }
  }
  return table;
}();

std::uint32_t AddToCrc(std::uint32_t crc, std::string_view bytes) {
  for (; bytes.size() >= kStride; bytes.remove_prefix(kStride)) {
    std::uint32_t next = 0;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kStride; ++i) {
      const std::uint32_t carried = i < 4 ? crc >> (24 - (8 * i)) : 0;
      next ^= kCrcTable[kStride - 1 - i][(static_cast<std::uint8_t>(bytes[i]) ^ carried) % 256];
    }
    crc = next;
  }
  for (const char byte : bytes) {
    crc = (crc << 8) ^ kCrcTable[0][(crc >> 24) ^ static_cast<std::uint8_t>(byte)];
  }
  return crc;
}

std::uint32_t AddToBsdSum(std::uint32_t sum, std::string_view bytes) {
  for (const char byte : bytes) {
    sum = std::rotr(static_cast<std::uint16_t>(sum), 1) + static_cast<std::uint8_t>(byte);
  }
  return sum % 0x10000;
}

std::uint32_t AddToSystemVSum(std::uint32_t sum, std::string_view bytes) {
  for (const char byte : bytes) sum += static_cast<std::uint8_t>(byte);
  return sum;
}

}  // namespace

std::string ClassicSum(std::string_view algorithm, Reader& in) {
  std::uint32_t sum = 0;
  std::uint64_t size = 0;
  const auto add_all = [&](std::uint32_t (*add)(std::uint32_t, std::string_view)) {
    for (std::string_view piece; !(piece = NextPiece(in)).empty(); size += piece.size()) {
      sum = add(sum, piece);
    }
  };
  if (algorithm == "bsd") {
    add_all(AddToBsdSum);
    return fmt::format("{:05} {:5}", sum, (size + 1023) / 1024);
  }
  if (algorithm == "sysv") {
    add_all(AddToSystemVSum);
    const auto fold = [](std::uint32_t value) { return (value % 0x10000) + (value >> 16); };
    return fmt::format("{} {}", fold(fold(sum)), (size + 511) / 512);
  }
  add_all(AddToCrc);
  std::string length;
  for (std::uint64_t rest = size; rest != 0; rest >>= 8) length += static_cast<char>(rest);
  return fmt::format("{} {}", ~AddToCrc(sum, length), size);
}

}  // namespace shunt::commands
