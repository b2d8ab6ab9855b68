#include "base/text/shape_finder.h"

#include <algorithm>

#include "base/tasks/budget.h"
#include "base/text/lanes.h"
#include "base/text/lines.h"

#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

namespace shunt {
namespace {

using Probe = ShapeFinder::Probe;

constexpr std::size_t kStride = 64;

// A bit for each of the next kStride starts at which all the probes let one group pass.
template <bool kArePlain, std::size_t kCount>
std::uint64_t PassingStarts(PortableLanes /*lanes*/, std::span<const Probe, kCount> probes,
                            const char* start) {
  if constexpr (kArePlain) {
    std::uint64_t bits = UINT64_MAX;
#pragma GCC unroll 3
    for (const Probe& probe : probes)
      bits &= EqualIn64<PortableLanes>(start + probe.offset, probe.byte, probe.case_bit);
    return bits;
  }
  std::array<char, kStride> groups;
  groups.fill(-1);
  for (const Probe& probe : probes) {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(start + probe.offset);
#ifdef __x86_64__
    for (std::size_t at = 0; at < kStride; ++at) {
      groups[at] = static_cast<char>(groups[at] & probe.by_low_half[bytes[at] & 15] &
                                     probe.by_high_half[bytes[at] >> 4]);
    }
#else
    for (std::size_t at = 0; at < kStride; at += 16) {
      auto* const kept = reinterpret_cast<std::uint8_t*>(groups.data() + at);
      const uint8x16_t text = vld1q_u8(bytes + at);
      vst1q_u8(kept, vld1q_u8(kept) & vqtbl1q_u8(vld1q_u8(probe.by_low_half.data()), text & 15) &
                         vqtbl1q_u8(vld1q_u8(probe.by_high_half.data()), text >> 4));
    }
#endif
  }
  return ~EqualIn64<PortableLanes>(groups.data(), 0);
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
template <bool kArePlain, std::size_t kCount>
[[gnu::target("avx2")]] std::uint64_t PassingStarts(Avx2Lanes /*lanes*/,
                                                    std::span<const Probe, kCount> probes,
                                                    const char* start) {
  const __m256i half = _mm256_set1_epi8(15);
  std::uint64_t failing = 0;
#pragma GCC unroll 2
  for (std::size_t at = 0; at < kStride; at += sizeof half) {
    __m256i groups = _mm256_set1_epi8(-1);
#pragma GCC unroll 3
    for (const Probe& probe : probes) {
      const __m256i text =
          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(start + at + probe.offset));
      const __m256i low = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(probe.by_low_half));
      const __m256i high = _mm256_broadcastsi128_si256(std::bit_cast<__m128i>(probe.by_high_half));
      groups &= kArePlain ? _mm256_cmpeq_epi8(text | _mm256_set1_epi8(probe.case_bit),
                                              _mm256_set1_epi8(probe.byte))
                          : _mm256_shuffle_epi8(low, text & half) &
                                _mm256_shuffle_epi8(high, _mm256_srli_epi16(text, 4) & half);
    }
    const __m256i is_zero = _mm256_cmpeq_epi8(groups, _mm256_setzero_si256());
    failing |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(is_zero))} << at;
  }
  return ~failing;
}

template <bool kArePlain, std::size_t kCount>
[[gnu::target("avx512bw")]] std::uint64_t PassingStarts(Avx512Lanes /*lanes*/,
                                                        std::span<const Probe, kCount> probes,
                                                        const char* start) {
  const __m512i half = _mm512_set1_epi8(15);
  __m512i groups = _mm512_set1_epi8(-1);
  __m512i differences = _mm512_setzero_si512();
#pragma GCC unroll 3
  for (const Probe& probe : probes) {
    const __m512i text = _mm512_loadu_si512(start + probe.offset);
    const __m512i low = _mm512_broadcast_i32x4(std::bit_cast<__m128i>(probe.by_low_half));
    const __m512i high = _mm512_broadcast_i32x4(std::bit_cast<__m128i>(probe.by_high_half));
    differences |= (text | _mm512_set1_epi8(probe.case_bit)) ^ _mm512_set1_epi8(probe.byte);
    groups &= _mm512_shuffle_epi8(low, text & half) &
              _mm512_shuffle_epi8(high, _mm512_srli_epi16(text, 4) & half);
  }
  return kArePlain ? _mm512_testn_epi8_mask(differences, differences)
                   : _mm512_test_epi8_mask(groups, groups);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

bool StartsWithNewline(const Shape& shape) { return shape.front()['\n']; }

// Most lines end within one look, which is much quicker than a call.
template <typename Lanes>
ShapeFinder::Hit LineAround(std::string_view lines, std::size_t at) {
  const std::uint64_t after = at + 64 <= lines.size() ? EqualIn64<Lanes>(&lines[at], '\n') : 0;
  return {FindLastNearByte<Lanes>(lines.substr(0, at), '\n') + 1, at,
          after != 0 ? at + std::countr_zero(after) : std::min(lines.find('\n', at), lines.size())};
}

}  // namespace

ShapeFinder::ShapeFinder(std::span<const Shape> shapes, std::string_view sample)
    : places_(std::ranges::max(shapes, {}, &Shape::size).size()),
      lead_(std::ranges::all_of(shapes, StartsWithNewline) ? 1 : 0) {
  std::vector<std::pair<std::size_t, Probe>> rarest_first;
  for (std::size_t offset = 0; offset < places_.size(); ++offset) {
    Place& place = places_[offset];
    for (std::size_t index = 0; index < shapes.size(); ++index) {
      const std::uint64_t bit = std::uint64_t{1} << index;
      const bool has_ended = offset >= shapes[index].size();
      for (std::size_t byte = 0; byte < place.size(); ++byte) {
        if (has_ended || shapes[index][offset][byte]) place[byte] |= bit;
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
  are_plain_ =
      probes_[0].is_plain && probes_[1].is_plain && (probes_[2].is_plain || !needs_last_probe_);
}

ShapeFinder::Probe ShapeFinder::ProbeAt(std::span<const Shape> shapes, std::size_t offset) const {
  Probe probe{.offset = offset};
  std::vector<unsigned> allowed;
  for (unsigned byte = 0; byte < 256; ++byte) {
    std::uint64_t bits = places_[offset][byte];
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
  return WithWidestLanes([probes, sample, reach = places_.size() + kStride](auto lanes) {
    std::size_t count = 0;
    for (std::size_t at = 0; at + reach <= sample.size(); at += kStride)
      count += std::popcount(PassingStarts<false>(lanes, std::span(probes), &sample[at]));
    return count;
  });
}

template <typename ByteAt>
bool ShapeFinder::Matches(ByteAt byte_at) const {
  std::uint64_t alive = UINT64_MAX;
  for (std::size_t offset = 0; const Place& place : places_) {
    if ((alive &= place[static_cast<unsigned char>(byte_at(offset++))]) == 0) return false;
  }
  return true;
}

bool ShapeFinder::MatchesAt(const char* start) const {
  return Matches([start](std::size_t offset) { return start[offset]; });
}

bool ShapeFinder::MatchesNearEdge(std::string_view text, std::size_t at) const {
  return Matches(
      [=](std::size_t offset) { return at + offset < text.size() ? text[at + offset] : '\n'; });
}

template <typename Run>
std::size_t ShapeFinder::WithProbes(Run run) const {
  const auto run_with = [&](auto are_plain, auto probes) {
    return WithWidestLanes([&](auto lanes) { return run(lanes, are_plain, probes); });
  };
  const auto choose = [&](auto probes) {
    return are_plain_ ? run_with(std::true_type(), probes) : run_with(std::false_type(), probes);
  };
  return needs_last_probe_ ? choose(std::span(probes_))
                           : choose(std::span<const Probe, 2>(probes_.data(), 2));
}

std::size_t ShapeFinder::Find(std::string_view text, std::size_t from) const {
  constexpr std::size_t kBetweenChecks = 256 << 10;
  const std::size_t end = text.size() - std::min(text.size(), places_.size() + kStride);
  while (from < end) {
    const std::size_t stop = std::min(end, from + kBetweenChecks);
    from = WithProbes([&](auto lanes, auto are_plain, auto probes) {
      std::size_t at = from;
      for (; at < stop; at += kStride) {
        std::uint64_t bits = PassingStarts<are_plain>(lanes, probes, &text[at]);
        for (; bits != 0; bits &= bits - 1) {
          const std::size_t start = at + std::countr_zero(bits);
          if (MatchesAt(&text[start])) return start;
        }
      }
      return at;
    });
    if (from < stop) return from;
    CheckBudget();
  }
  while (from < text.size() && !MatchesNearEdge(text, from)) ++from;
  return from < text.size() ? from : std::string_view::npos;
}

// It lists the candidates of a stretch before it looks at any, since a branch on each stride would
// often be mispredicted.
template <typename Lanes, typename Candidates>
std::size_t ShapeFinder::Scan(std::string_view lines, std::size_t from, std::vector<Hit>& found,
                              Candidates candidates) const {
  constexpr std::size_t kStrides = 64;
  std::array<std::uint64_t, kStrides> starts;
  std::array<std::size_t, kStrides> offsets;
  const std::size_t stop = lines.size() - std::min(lines.size(), places_.size() + kStride);
  const char* const text = lines.data();
  for (std::size_t next = from; next < stop; from = next = std::max(from, next)) {
    std::size_t count = 0;
    for (const std::size_t end = std::min(stop, next + kStrides * kStride); next < end;
         next += kStride) {
      const std::uint64_t bits = candidates(text + next - lead_);
      starts[count] = bits;
      offsets[count] = next;
      count += bits != 0 ? 1 : 0;
    }
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t offset = offsets[index];
      const auto keep_unseen = [&](std::uint64_t bits) {
        const std::size_t seen = std::max(from, offset) - offset;
        return seen < kStride ? bits >> seen << seen : 0;
      };
      for (std::uint64_t bits = starts[index]; bits != 0; bits &= bits - 1) {
        std::size_t at = offset + std::countr_zero(bits);
        if (at < from) [[unlikely]] {
          if ((bits = keep_unseen(bits)) == 0) break;
          at = offset + std::countr_zero(bits);
        }
        if (MatchesAt(text + at - lead_))
          from = found.emplace_back(LineAround<Lanes>(lines, at)).end + 1;
      }
    }
  }
  return from;
}

void ShapeFinder::FindLines(std::string_view lines, std::size_t from,
                            std::vector<Hit>& found) const {
  const auto try_each_before = [&](std::size_t stop) {
    for (; from < stop; ++from) {
      if (MatchesNearEdge(lines, from - lead_))
        from = found.emplace_back(LineAround<PortableLanes>(lines, from)).end;
    }
  };
  try_each_before(lead_);
  from = WithProbes([&]<typename Lanes>(Lanes lanes, auto are_plain, auto probes) {
    // Stores cannot change a copy, so it stays in registers.
    return Scan<Lanes>(lines, from, found, [=, copy = probes_](const char* start) {
      return PassingStarts<are_plain>(lanes, decltype(probes)(copy.data(), probes.size()), start);
    });
  });
  try_each_before(lines.size() + (lines.ends_with('\n') ? 0 : 1));
}

}  // namespace shunt
