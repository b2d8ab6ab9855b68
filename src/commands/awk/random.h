#pragma once

#include <array>
#include <cstdint>

namespace shunt::commands::awk {

// The numbers that gawk gives for a seed: those of BSD's random(3) with 256 bytes of state, drawn
// through a shuffling table.
class Random {
 public:
  explicit Random(std::uint32_t seed);
  // From 0 up to, but not including, 1.
  double Next();

 private:
  std::uint32_t Step();
  std::uint32_t Draw();

  std::array<std::uint32_t, 63> state_;
  std::size_t rear_ = 0;
  std::array<std::uint32_t, 512> table_;
  std::uint32_t last_;
};

}  // namespace shunt::commands::awk
