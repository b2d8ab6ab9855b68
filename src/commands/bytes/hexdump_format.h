#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/conversion.h"

namespace shunt::commands {

// Literal text, and then perhaps a conversion.
struct HexdumpField {
  enum class Kind : std::uint8_t {
    kNone,
    kOffset,
    kFinalOffset,
    kInteger,
    kFloat,
    kByte,
    kString,
    kEscaped,
    kPrintable,
    kNamed,
  };

  std::string text;
  Kind kind = Kind::kNone;
  Conversion conversion;
  std::size_t size = 0;  // The bytes that it takes.
};

// COUNT/SIZE "FIELDS"
struct HexdumpUnit {
  std::size_t count = 1;
  bool count_given = false;
  std::size_t size = 0;   // Of one round.
  bool is_final = false;  // It is shown only after the last block.
  std::vector<HexdumpField> fields;
};

// The value of one -e. Each shows the same block from its start.
using HexdumpFormat = std::vector<HexdumpUnit>;

inline constexpr std::size_t kLargestHexdumpBlock = 1 << 28;

// It may Die().
HexdumpFormat ParseHexdumpFormat(std::string_view text);
std::size_t BytesShown(const HexdumpFormat& format);

}  // namespace shunt::commands
