#pragma once

// Sizes in blocks or for people, as ls, du and df print them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "toolkit/process.h"

namespace shunt::commands {

// The unit in which sizes are shown: GNU's "block size".
struct SizeFormat {
  static SizeFormat Human() { return {.base = 1024}; }
  static SizeFormat Si() { return {.base = 1000}; }
  static SizeFormat ParseOrDie(std::string_view text, std::string_view option);
  // From the tool's own `variable`, else BLOCK_SIZE.
  static std::optional<SizeFormat> FromEnvironment(const Environment& env,
                                                   std::string_view variable);
  // The unit of disk usage when nothing names one.
  static SizeFormat Blocks(const Environment& env);

  // Rounds up.
  std::string Format(std::uint64_t bytes) const;

  std::uint64_t unit = 1;
  std::uint64_t base = 0;  // If not 0, each size gets the power of this that suits it.
  std::string suffix;
};

}  // namespace shunt::commands
