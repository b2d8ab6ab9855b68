// Comparing 32 bytes at a time, with the widest instructions that the processor has.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace shunt {

inline constexpr std::size_t kLaneCount = 32;

// Equal() has a bit for each of kLaneCount bytes that is `byte` once `case_bit` is set in it.
struct PortableLanes {
  static std::uint32_t Equal(const char* bytes, char byte, char case_bit = 0) {
    return Half(bytes, byte, case_bit) | Half(bytes + kLaneCount / 2, byte, case_bit) << 16;
  }

 private:
  static std::uint32_t Half(const char* bytes, char byte, char case_bit) {
    char lanes __attribute__((vector_size(kLaneCount / 2)));
    std::memcpy(&lanes, bytes, sizeof lanes);
    lanes = (lanes | case_bit) == byte;
#ifdef __x86_64__
    return __builtin_ia32_pmovmskb128(lanes);
#else
    static_assert(std::endian::native == std::endian::little);
    const auto pack = [](std::uint64_t word) {
      return static_cast<std::uint32_t>(((word & 0x8080808080808080) * 0x0002040810204081) >> 56);
    };
    const auto words = std::bit_cast<std::array<std::uint64_t, 2> >(lanes);
    return pack(words[0]) | pack(words[1]) << 8;
#endif
  }
};

#ifdef __x86_64__
struct Avx2Lanes {
  [[gnu::target("avx2")]] static std::uint32_t Equal(const char* bytes, char byte,
                                                     char case_bit = 0) {
    char lanes __attribute__((vector_size(kLaneCount)));
    std::memcpy(&lanes, bytes, sizeof lanes);
    lanes = (lanes | case_bit) == byte;
    return __builtin_ia32_pmovmskb256(lanes);
  }
};

template <typename Kernel>
[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] auto WithAvx2(const Kernel& kernel) {
  return kernel(Avx2Lanes());
}
#endif

template <typename Lanes>
std::uint64_t EqualIn64(const char* bytes, char byte) {
  return Lanes::Equal(bytes, byte) | std::uint64_t{Lanes::Equal(bytes + kLaneCount, byte)} << 32;
}

// Returns `kernel(lanes)`, compiled for each kind of lanes.
template <typename Kernel>
auto WithBestLanes(const Kernel& kernel) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return WithAvx2(kernel);
#endif
  return kernel(PortableLanes());
}

}  // namespace shunt
