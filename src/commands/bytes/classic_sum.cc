#include <bit>
#include <cstdint>

#include "commands/bytes/checksum.h"
#include "commands/bytes/pieces.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace shunt::commands {
namespace {

constexpr std::size_t kStride = 16;
constexpr std::uint32_t kPolynomial = 0x04c11db7;

// Row N holds the effect of a byte that N more bytes follow.
constexpr auto kCrcTable = [] {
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

std::uint32_t AddByTable(std::uint32_t crc, std::string_view bytes) {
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

#ifdef __x86_64__
// x to that power, modulo the polynomial.
consteval long long PowerOfX(int exponent) {
  std::uint32_t rest = 1;
  for (; exponent > 0; --exponent) rest = (rest << 1) ^ (rest >> 31 != 0 ? kPolynomial : 0);
  return rest;
}

// Folds the text into its last 64 bytes, by carry-less multiplication, which keeps the remainder.
// NOLINTBEGIN(portability-simd-intrinsics)
[[gnu::target("pclmul,ssse3")]] std::uint32_t AddByFolding(std::uint32_t crc,
                                                           std::string_view bytes) {
  constexpr std::size_t kLanes = 4;
  constexpr std::size_t kWidth = kLanes * sizeof(__m128i);
  const __m128i reverse = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m128i factors = _mm_set_epi64x(PowerOfX(8 * kWidth + 64), PowerOfX(8 * kWidth));
  __m128i sums[kLanes]{};
  __m128i carried = _mm_set_epi32(static_cast<int>(crc), 0, 0, 0);
  for (; bytes.size() >= kWidth; bytes.remove_prefix(kWidth)) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const __m128i next = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes.data()) + lane);
      sums[lane] = _mm_clmulepi64_si128(sums[lane], factors, 0x00) ^
                   _mm_clmulepi64_si128(sums[lane], factors, 0x11) ^
                   _mm_shuffle_epi8(next, reverse) ^ carried;
      carried = _mm_setzero_si128();
    }
  }
  for (__m128i& sum : sums) sum = _mm_shuffle_epi8(sum, reverse);
  return AddByTable(AddByTable(0, {reinterpret_cast<const char*>(sums), kWidth}), bytes);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

std::uint32_t AddToCrc(std::uint32_t crc, std::string_view bytes) {
#ifdef __x86_64__
  if (bytes.size() >= 256 && __builtin_cpu_supports("pclmul")) return AddByFolding(crc, bytes);
#endif
  return AddByTable(crc, bytes);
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
