#include "base/checksums.h"

#include <zlib.h>

#include <atomic>

#include "base/shared_library.h"

namespace shunt {
namespace {

using QuickSum = std::uint32_t(std::uint32_t, const Bytef*, std::size_t);

struct QuickSums {
  QuickSum* crc = nullptr;
  QuickSum* adler = nullptr;
};

// zlib-ng's are ten times as fast, but loading them takes as long as zlib does for so many bytes.
QuickSums QuickSumsFor(std::size_t size) {
  constexpr std::size_t kBytesBeforeLoading = 256 << 10;
  static constinit std::atomic<std::size_t> summed{0};
  if (summed < kBytesBeforeLoading && (summed += size) < kBytesBeforeLoading) return {};
  const auto find = [](const char* name) {
    return reinterpret_cast<QuickSum*>(kZlibNg.Find(name));
  };
  static const QuickSums kSums =
      kZlibNg.Check() ? QuickSums{find("zng_crc32_z"), find("zng_adler32_z")} : QuickSums();
  return kSums;
}

std::uint32_t Sum(QuickSum* quick, decltype(crc32_z)& plain, std::string_view bytes,
                  std::uint32_t before) {
  // Both libraries start anew at a null pointer.
  if (bytes.empty()) return before;
  const auto* const data = reinterpret_cast<const Bytef*>(bytes.data());
  return quick != nullptr ? quick(before, data, bytes.size())
                          : static_cast<std::uint32_t>(plain(before, data, bytes.size()));
}

}  // namespace

std::uint32_t Crc32(std::string_view bytes, std::uint32_t before) {
  return Sum(QuickSumsFor(bytes.size()).crc, crc32_z, bytes, before);
}

std::uint32_t Adler32(std::string_view bytes, std::uint32_t before) {
  return Sum(QuickSumsFor(bytes.size()).adler, adler32_z, bytes, before);
}

}  // namespace shunt
