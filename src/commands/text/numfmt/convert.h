#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace shunt::commands::numfmt {

enum class Units { kNone, kAuto, kSi, kIec, kIecWithI };
enum class Rounding { kUp, kDown, kFromZero, kTowardsZero, kNearest };

struct Notation {
  Units from = Units::kNone;
  Units to = Units::kNone;
  std::uint64_t from_size = 1;
  std::uint64_t to_size = 1;
  Rounding rounding = Rounding::kFromZero;
  std::string suffix;
  std::optional<std::size_t> precision;
  std::size_t zero_padding = 0;
};

// The error is a message.
Expected<std::string> Convert(std::string_view text, const Notation& notation);

}  // namespace shunt::commands::numfmt
