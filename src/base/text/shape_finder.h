#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace shunt {

// Some bytes in a row, with the values that each may have.
using Shape = std::vector<std::bitset<256>>;

inline constexpr std::size_t kMostShapes = 64;
inline constexpr std::size_t kLongestShape = 24;

// Finds any of a few shapes, none of which is empty. It first tests three of their places, 64
// starts at a time: those which rule out most of a sample of the text.
class ShapeFinder {
 public:
  ShapeFinder(std::span<const Shape> shapes, std::string_view sample);

  // How many starts in the sample pass that test.
  std::size_t sampled_candidates() const { return sampled_candidates_; }

  // Where the first one starts, or npos. Newlines are taken to follow the text.
  std::size_t Find(std::string_view text, std::size_t from) const;

  // Appends, for each of some `lines` from `from` on that holds a shape, the offsets of its start,
  // of the first shape and of its end. A newline stands for a line's end as the last place of a
  // shape, and for its start as the first place of all of them.
  struct Hit {
    std::size_t begin;
    std::size_t at;
    std::size_t end;
  };
  void FindLines(std::string_view lines, std::size_t from, std::vector<Hit>& found) const;

  // What one place lets pass. The shapes are in eight groups, which have a bit each.
  struct Probe {
    std::array<std::uint8_t, 16> by_low_half{};
    std::array<std::uint8_t, 16> by_high_half{};
    std::size_t offset = 0;
    // If it is one byte, in either case at most, then comparing is faster.
    bool is_plain = false;
    char byte = 0;
    char case_bit = 0;
  };
  using Probes = std::array<Probe, 3>;

 private:
  Probe ProbeAt(std::span<const Shape> shapes, std::size_t offset) const;
  std::size_t CountCandidates(const Probes& probes, std::string_view sample) const;
  template <typename ByteAt>
  bool Matches(ByteAt byte_at) const;
  bool MatchesAt(const char* start) const;
  bool MatchesNearEdge(std::string_view text, std::size_t at) const;
  // Gives `run` the widest lanes, whether the probes in use are plain, and a span of those.
  template <typename Run>
  std::size_t WithProbes(Run run) const;
  // Returns where it has stopped, a little before the end.
  template <typename Lanes, typename Candidates>
  std::size_t Scan(std::string_view lines, std::size_t from, std::vector<Hit>& found,
                   Candidates candidates) const;

  // For each byte, a bit for each shape that allows it here, or is over by then.
  using Place = std::array<std::uint64_t, 256>;

  std::vector<Place> places_;
  std::size_t lead_;  // How many places lie before the line.
  Probes probes_;
  bool needs_last_probe_ = true;
  bool are_plain_ = false;
  std::size_t sampled_candidates_ = 0;
};

}  // namespace shunt
