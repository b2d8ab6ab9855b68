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

// Only a kernel with code of its own for these gains by them.
struct Avx512Lanes : Avx2Lanes {};

template <typename Kernel>
[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] auto WithAvx2(const Kernel& kernel) {
  return kernel(Avx2Lanes());
}

template <typename Kernel>
[[gnu::target("avx512bw,bmi,popcnt"), gnu::flatten]] auto WithAvx512(const Kernel& kernel) {
  return kernel(Avx512Lanes());
}
#endif

template <typename Lanes>
std::uint64_t EqualIn64(const char* bytes, char byte, char case_bit = 0) {
  return Lanes::Equal(bytes, byte, case_bit) |
         std::uint64_t{Lanes::Equal(bytes + kLaneCount, byte, case_bit)} << 32;
}

// The tests lower it, to reach the code that other processors run.
inline constinit int most_vector_bits = 512;

// Returns `kernel(lanes)`, compiled for each kind of lanes.
template <typename Kernel>
auto WithBestLanes(const Kernel& kernel) {
#ifdef __x86_64__
  if (most_vector_bits >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
    return WithAvx2(kernel);
#endif
  return kernel(PortableLanes());
}

// The same, also for Avx512Lanes. The processors from before VBMI2 slow their clocks for those.
template <typename Kernel>
auto WithWidestLanes(const Kernel& kernel) {
#ifdef __x86_64__
  if (most_vector_bits >= 512 && __builtin_cpu_supports("avx512vbmi2")) return WithAvx512(kernel);
#endif
  return WithBestLanes(kernel);
}

}  // namespace shunt
