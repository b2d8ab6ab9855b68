#include "base/text/shape_finder.h"

#include <algorithm>

#include "base/text/lanes.h"
#include "base/text/lines.h"

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace shunt {
namespace {

// A bit for each of the next starts at which all the probes let one group pass.
template <std::size_t kCount>
std::uint32_t PassingStarts(PortableLanes lanes,
                            const std::array<ShapeFinder::Probe, kCount>& probes,
                            const char* start) {
  std::array<char, kLaneCount> groups;
  groups.fill(-1);
  for (const ShapeFinder::Probe& probe : probes) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(start + probe.offset);
#ifdef __x86_64__
    for (std::size_t at = 0; at < kLaneCount; ++at) {
      groups[at] = static_cast<char>(groups[at] & probe.by_low_half[bytes[at] & 15] &
                                     probe.by_high_half[bytes[at] >> 4]);
    }
#else
    for (std::size_t at = 0; at < kLaneCount; at += 16) {
      auto* const kept = reinterpret_cast<std::uint8_t*>(groups.data() + at);
      const uint8x16_t text = vld1q_u8(bytes + at);
      vst1q_u8(kept, vld1q_u8(kept) & vqtbl1q_u8(vld1q_u8(probe.by_low_half.data()), text & 15) &
                         vqtbl1q_u8(vld1q_u8(probe.by_high_half.data()), text >> 4));
    }
#endif
  }
  return ~decltype(lanes)::Equal(groups.data(), 0);
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
template <std::size_t kCount>
[[gnu::target("avx2")]] std::uint32_t PassingStarts(
    Avx2Lanes /*lanes*/, const std::array<ShapeFinder::Probe, kCount>& probes, const char* start) {
  const __m256i half = _mm256_set1_epi8(15);
  __m256i groups = _mm256_set1_epi8(-1);
#pragma GCC unroll 3
  for (const ShapeFinder::Probe& probe : probes) {
    const __m256i text = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(start + probe.offset));
    const __m256i low = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(probe.by_low_half));
    const __m256i high = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(probe.by_high_half));
    groups &= _mm256_shuffle_epi8(low, text & half) &
              _mm256_shuffle_epi8(high, _mm256_srli_epi16(text, 4) & half);
  }
  return ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(groups, _mm256_setzero_si256()));
}
// NOLINTEND(portability-simd-intrinsics)
#endif

// Most lines end within one look, which is much quicker than a call.
template <typename Lanes>
ShapeFinder::Hit LineAround(std::string_view lines, std::size_t at) {
  const std::uint64_t after = at + 64 <= lines.size() ? EqualIn64<Lanes>(&lines[at], '\n') : 0;
  return {FindLastNearByte<Lanes>(lines.substr(0, at), '\n') + 1, at,
          after != 0 ? at + std::countr_zero(after) : std::min(lines.find('\n', at), lines.size())};
}

}  // namespace

ShapeFinder::ShapeFinder(std::span<const Shape> shapes, std::string_view sample)
    : places_(std::ranges::max(shapes, {}, &Shape::size).size()) {
  std::vector<std::pair<std::size_t, Probe>> rarest_first;
  for (std::size_t offset = 0; offset < places_.size(); ++offset) {
    Place& place = places_[offset];
    for (std::size_t index = 0; index < shapes.size(); ++index) {
      const std::uint64_t bit = std::uint64_t{1} << index;
      const bool has_ended = offset >= shapes[index].size();
      if (has_ended) place.ended |= bit;
      for (std::size_t byte = 0; byte < place.shapes_by_byte.size(); ++byte) {
        if (has_ended || shapes[index][offset][byte]) place.shapes_by_byte[byte] |= bit;
      }
    }
    const Probe probe = ProbeAt(shapes, offset);
    rarest_first.emplace_back(CountCandidates({probe, probe, probe}, sample), probe);
  }
  std::ranges::stable_sort(rarest_first, {}, [](const auto& entry) { return entry.first; });
  probes_.fill(rarest_first.front().second);
  sampled_candidates_ = rarest_first.front().first;
  // Each further probe is the one that leaves the fewest, together with those before it.
  for (std::size_t next = 1; next < probes_.size() && rarest_first.size() > 1; ++next) {
    std::erase_if(rarest_first, [&](const auto& entry) {
      return entry.second.offset == probes_[next - 1].offset;
    });
    sampled_candidates_ = SIZE_MAX;
    for (Probes trial = probes_; const auto& [alone, probe] : rarest_first) {
      trial[next] = probe;
      const std::size_t count = CountCandidates(trial, sample);
      if (count < sampled_candidates_) probes_ = trial;
      sampled_candidates_ = std::min(sampled_candidates_, count);
      if (count == 0) break;
    }
  }
  // It costs about as much as a false candidate in so many bytes.
  constexpr std::size_t kCostOfProbe = 4 << 10;
  needs_last_probe_ = CountCandidates({probes_[0], probes_[1], probes_[1]}, sample) >
                      sampled_candidates_ + sample.size() / kCostOfProbe;
}

ShapeFinder::Probe ShapeFinder::ProbeAt(std::span<const Shape> shapes, std::size_t offset) const {
  Probe probe{.offset = offset};
  std::vector<unsigned> allowed;
  for (unsigned byte = 0; byte < 256; ++byte) {
    std::uint64_t bits = places_[offset].shapes_by_byte[byte];
    if (bits != 0) allowed.push_back(byte);
    for (; bits != 0; bits &= bits - 1) {
      const auto group = static_cast<std::uint8_t>(1 << std::countr_zero(bits) * 8 / shapes.size());
      probe.by_low_half[byte & 15] |= group;
      probe.by_high_half[byte >> 4] |= group;
    }
  }
  if (allowed.empty() || allowed.size() > 2 || shapes.size() > 1) return probe;
  probe.byte = static_cast<char>(allowed.back());
  probe.case_bit = static_cast<char>(allowed.front() ^ allowed.back());
  probe.is_plain = std::popcount(allowed.front() ^ allowed.back()) <= 1;
  return probe;
}

std::size_t ShapeFinder::CountCandidates(const Probes& probes, std::string_view sample) const {
  return WithBestLanes([probes, sample, reach = places_.size() + kLaneCount](auto lanes) {
    std::size_t count = 0;
    for (std::size_t at = 0; at + reach <= sample.size(); at += kLaneCount)
      count += std::popcount(PassingStarts(lanes, probes, &sample[at]));
    return count;
  });
}

bool ShapeFinder::MatchesAt(std::string_view text, std::size_t at) const {
  const std::size_t size = std::min(places_.size(), text.size() - at);
  std::uint64_t alive = size < places_.size() ? places_[size].ended : UINT64_MAX;
  for (std::size_t offset = 0; offset < size && alive != 0; ++offset)
    alive &= places_[offset].shapes_by_byte[static_cast<unsigned char>(text[at + offset])];
  return alive != 0;
}

template <typename Lanes, typename Candidates>
void ShapeFinder::Scan(std::string_view lines, std::size_t from, std::vector<Hit>& found,
                       Candidates candidates) const {
  const std::size_t reach = places_.size() + 2 * kLaneCount;
  while (from + reach <= lines.size()) {
    std::uint64_t bits =
        candidates(&lines[from]) | std::uint64_t{candidates(&lines[from + kLaneCount])} << 32;
    while (bits != 0 && !MatchesAt(lines, from + std::countr_zero(bits))) bits &= bits - 1;
    if (bits == 0) {
      from += 2 * kLaneCount;
    } else {
      from = found.emplace_back(LineAround<Lanes>(lines, from + std::countr_zero(bits))).end + 1;
    }
  }
  for (; from < lines.size(); ++from) {
    if (MatchesAt(lines, from)) from = found.emplace_back(LineAround<Lanes>(lines, from)).end;
  }
}

void ShapeFinder::FindLines(std::string_view lines, std::size_t from,
                            std::vector<Hit>& found) const {
  const auto scan_with = [&](auto probes) {
    if (!std::ranges::all_of(probes, &Probe::is_plain)) {
      return WithBestLanes([&]<typename Lanes>(Lanes lanes) {
        Scan<Lanes>(lines, from, found, [lanes, probes](const char* start) {
          return PassingStarts(lanes, probes, start);
        });
      });
    }
    WithBestLanes([&]<typename Lanes>(Lanes) {
      Scan<Lanes>(lines, from, found, [probes](const char* start) {
        std::uint32_t bits = UINT32_MAX;
#pragma GCC unroll 3
        for (const Probe& probe : probes)
          bits &= Lanes::Equal(start + probe.offset, probe.byte, probe.case_bit);
        return bits;
      });
    });
  };
  needs_last_probe_ ? scan_with(probes_) : scan_with(std::array{probes_[0], probes_[1]});
}

}  // namespace shunt
