#include "base/text/scan.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/tasks/budget.h"
#include "base/text/lanes.h"
#include "base/text/text.h"

namespace shunt {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

// Higher for a byte that is rarer in prose, code and logs.
std::size_t Rarity(char byte) {
  constexpr std::string_view kCommonFirst = " e0t1a2oinsr,lc.d-:u/\"hmp_3456789g=fbywv()";
  // The first byte of a character only tells its script.
  if ((byte & 0xC0) == 0xC0) return 0;
  return std::min(kCommonFirst.find(byte), kCommonFirst.size());
}

// Tries each start from `from` to before `stop`, which is at least kLaneCount.
template <typename Candidates, typename Confirm>
std::size_t Scan(std::size_t from, std::size_t stop, Candidates candidates, Confirm confirm) {
  while (from < stop) {
    std::uint32_t bits = 0;
    while (from + kLaneCount <= stop && (bits = candidates(from)) == 0) from += kLaneCount;
    // The last load overlaps those before it.
    if (bits == 0 && from < stop)
      bits = candidates(stop - kLaneCount) >> (from + kLaneCount - stop);
    for (; bits != 0; bits &= bits - 1) {
      if (const std::size_t at = from + std::countr_zero(bits); confirm(at)) return at;
    }
    from += kLaneCount;
  }
  return kNotFound;
}

}  // namespace

std::size_t CountByte(std::string_view text, char byte, char set_bits) {
  if (text.size() < kLaneCount)
    return std::ranges::count(text, byte, [=](char c) { return static_cast<char>(c | set_bits); });
  return WithBestLanes([=](auto lanes) {
    std::size_t count = 0;
    std::size_t at = 0;
#pragma GCC unroll 4
    for (; at + kLaneCount < text.size(); at += kLaneCount)
      count += std::popcount(lanes.Equal(&text[at], byte, set_bits));
    // The last load overlaps the one before it.
    const std::size_t last = text.size() - kLaneCount;
    return count + std::popcount(lanes.Equal(&text[last], byte, set_bits) >> (at - last));
  });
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
  probes_.first = ProbeAt(rarest(needle_.size()));
  probes_.second = ProbeAt(rarest(probes_.first.offset));
}

Finder::Probe Finder::ProbeAt(std::size_t offset) const {
  return {offset, needle_[offset], fold_ && IsAlpha(needle_[offset]) ? '\x20' : '\0'};
}

bool Finder::MatchesAt(const char* start) const {
  constexpr std::size_t kLongNeedle = 64;  // Comparing it at every byte could take minutes.
  if (needle_.size() > kLongNeedle) CheckBudget();
  if (fold_) return EqualsFolded(start, needle_.data(), needle_.size());
  // A short one is covered by its two ends, which takes no call.
  const auto ends_match = [&]<std::size_t kSize>() {
    const std::size_t last = needle_.size() - kSize;
    return std::memcmp(start, needle_.data(), kSize) == 0 &&
           std::memcmp(start + last, needle_.data() + last, kSize) == 0;
  };
  if (needle_.size() < 2 || needle_.size() > 16)
    return std::memcmp(start, needle_.data(), needle_.size()) == 0;
  if (needle_.size() >= 8) return ends_match.operator()<8>();
  return needle_.size() >= 4 ? ends_match.operator()<4>() : ends_match.operator()<2>();
}

template <typename Lanes>
std::uint32_t Finder::Probes::At(const char* start) const {
  return Lanes::Equal(start + first.offset, first.byte, first.case_bit) &
         Lanes::Equal(start + second.offset, second.byte, second.case_bit);
}

inline bool Finder::MatchesAt(std::string_view text, std::size_t at) const {
  const Probe& probe = probes_.first;
  return text.size() - at >= size() && (text[at + probe.offset] | probe.case_bit) == probe.byte &&
         MatchesAt(text.data() + at);
}

std::size_t Finder::Find(std::string_view text, std::size_t from) const {
  if (from + size() > text.size()) return kNotFound;
  if (size() <= 1 && !fold_) return text.find(needle_, from);
  if (text.size() + 1 < size() + kLaneCount) {
    for (; from < text.size(); ++from) {
      if (MatchesAt(text, from)) return from;
    }
    return kNotFound;
  }
  return WithBestLanes([&]<typename Lanes>(Lanes) {
    return Scan(
        from, text.size() - size() + 1,
        [probes = probes_, start = text.data()](std::size_t at) {
          return probes.At<Lanes>(start + at);
        },
        [&](std::size_t at) { return MatchesAt(text.data() + at); });
  });
}

std::size_t Finder::FindAny(std::span<const Finder> finders, std::string_view text,
                            std::size_t from) {
  const auto any_matches = [&](std::size_t at) {
    return std::ranges::any_of(finders, [&](const Finder& one) { return one.MatchesAt(text, at); });
  };
  std::size_t longest = 0;
  for (const Finder& finder : finders) longest = std::max(longest, finder.size());
  if (text.size() + 1 >= longest + kLaneCount) {
    const std::size_t stop = text.size() - longest + 1;
    const std::size_t found = WithBestLanes([&]<typename Lanes>(Lanes) {
      const auto candidates = [finders, start = text.data()](std::size_t at) {
        std::uint32_t bits = 0;
        for (const Finder& finder : finders) bits |= finder.probes_.At<Lanes>(start + at);
        return bits;
      };
      return Scan(from, stop, candidates, any_matches);
    });
    if (found != kNotFound) return found;
    from = std::max(from, stop);
  }
  for (; from < text.size(); ++from) {
    if (any_matches(from)) return from;
  }
  return kNotFound;
}

}  // namespace shunt
