#include "base/scan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/budget.h"
#include "base/text.h"

namespace shunt {
namespace {

constexpr std::size_t kWidth = 16;
using Lanes = signed char __attribute__((vector_size(kWidth)));
using Halves = std::array<std::uint64_t, 2>;
static_assert(std::endian::native == std::endian::little);

[[gnu::always_inline]] inline Lanes Load(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, kWidth);
  return lanes;
}

[[gnu::always_inline]] inline Lanes Splat(char byte) {
  return Lanes{} + static_cast<signed char>(byte);
}

// One bit for each lane of a comparison.
std::uint32_t Bits(Lanes mask) {
  const auto pack = [](std::uint64_t half) {
    return static_cast<std::uint32_t>(((half & 0x8080808080808080) * 0x0002040810204081) >> 56);
  };
  const auto halves = std::bit_cast<Halves>(mask);
  return pack(halves[0]) | pack(halves[1]) << 8;
}

// Higher for a byte that is rarer in prose, code and logs.
std::size_t Rarity(char byte) {
  constexpr std::string_view kCommonFirst = " e0t1a2oinsr,lc.d-:u/\"hmp_3456789g=fbywv()";
  return std::min(kCommonFirst.find(byte), kCommonFirst.size());
}

}  // namespace

std::size_t CountByte(std::string_view text, char byte) {
  constexpr std::size_t kMostRounds = 127;  // Before a lane's count could overflow.
  const Lanes wanted = Splat(byte);
  std::size_t count = 0;
  while (text.size() >= kWidth) {
    const std::size_t size = std::min(text.size() / kWidth, kMostRounds) * kWidth;
    const char* const bytes = text.data();
    Lanes sums{};
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; at += kWidth) sums -= Load(bytes + at) == wanted;
    for (std::size_t lane = 0; lane < kWidth; ++lane) count += sums[lane];
    text.remove_prefix(size);
  }
  return count + std::ranges::count(text, byte);
}

std::size_t FindLastByte(std::string_view text, char byte) {
  const void* const found = text.empty() ? nullptr : memrchr(text.data(), byte, text.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

bool EqualsFolded(const char* text, const char* lower, std::size_t size) {
  return std::equal(text, text + size, lower, [](char a, char b) { return FoldAscii(a) == b; });
}

Finder::Finder(std::string needle, bool fold)
    : needle_(std::move(needle)), fold_(fold && std::ranges::any_of(needle_, IsAlpha)) {
  if (needle_.empty()) return;
  if (fold_) std::ranges::transform(needle_, needle_.begin(), FoldAscii);
  const auto rarest = [&](std::size_t except) {
    std::size_t best = except == 0 ? needle_.size() - 1 : 0;
    for (std::size_t at = 0; at < needle_.size(); ++at) {
      if (at != except && Rarity(needle_[at]) > Rarity(needle_[best])) best = at;
    }
    return best;
  };
  first_ = ProbeAt(rarest(needle_.size()));
  second_ = ProbeAt(rarest(first_.offset));
}

Finder::Probe Finder::ProbeAt(std::size_t offset) const {
  return {offset, needle_[offset], fold_ && IsAlpha(needle_[offset]) ? '\x20' : '\0'};
}

bool Finder::MatchesAt(const char* start) const {
  constexpr std::size_t kLongNeedle = 64;  // Comparing it at every byte could take minutes.
  if (needle_.size() > kLongNeedle) CheckBudget();
  if (fold_) return EqualsFolded(start, needle_.data(), needle_.size());
  return std::memcmp(start, needle_.data(), needle_.size()) == 0;
}

std::size_t Finder::Find(std::string_view text, std::size_t from) const {
  if (needle_.size() <= 1 && !fold_) return text.find(needle_, from);
  if (text.size() < needle_.size()) return std::string_view::npos;
  const std::size_t stop = text.size() - needle_.size() + 1;
  const char* const firsts = text.data() + first_.offset;
  const char* const seconds = text.data() + second_.offset;
  const Lanes first = Splat(first_.byte);
  const Lanes first_case = Splat(first_.case_bit);
  const Lanes second = Splat(second_.byte);
  const Lanes second_case = Splat(second_.case_bit);
  const auto candidates = [&](std::size_t at) -> Lanes {
    return ((Load(firsts + at) | first_case) == first) &
           ((Load(seconds + at) | second_case) == second);
  };

  for (; from + 2 * kWidth <= stop; from += 2 * kWidth) {
    const Lanes low = candidates(from);
    const Lanes high = candidates(from + kWidth);
    const auto either = std::bit_cast<Halves>(low | high);
    if ((either[0] | either[1]) == 0) continue;
    for (std::uint32_t bits = Bits(low) | Bits(high) << kWidth; bits != 0; bits &= bits - 1) {
      const std::size_t at = from + std::countr_zero(bits);
      if (MatchesAt(text.data() + at)) return at;
    }
  }
  for (; from < stop; ++from) {
    if ((firsts[from] | first_.case_bit) == first_.byte && MatchesAt(text.data() + from)) {
      return from;
    }
  }
  return std::string_view::npos;
}

}  // namespace shunt
