#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "toolkit/context.h"

namespace shunt::commands {

// Uniform random numbers. From a file of --random-source, they are the ones that GNU's tools draw.
class RandomSource {
 public:
  RandomSource(Context& ctx, const std::optional<std::string>& path);

  // `count` is not 0.
  std::uint64_t Below(std::uint64_t count);

 private:
  std::uint8_t NextByte();

  std::string path_;
  std::optional<Reader> file_;
  std::uint64_t state_ = 0;  // Of the generator that serves when there is no file.
  // What earlier draws left unused: `spare_` is uniform from 0 to `spare_most_`.
  std::uint64_t spare_ = 0;
  std::uint64_t spare_most_ = 0;
};

}  // namespace shunt::commands
