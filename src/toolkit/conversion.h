#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/io/output.h"

// One conversion of printf(3), as the C locale has it. Any width or precision is safe.

namespace shunt {

struct Conversion {
  // False if `flag` is none of - + space # 0 and the apostrophe.
  bool AddFlag(char flag);

  bool left_aligned = false;
  bool plus = false;
  bool space = false;
  bool alternate = false;
  bool zero_padded = false;
  bool grouped = false;  // The C locale has no groups of digits, so this changes nothing.
  std::size_t width = 0;
  std::optional<std::size_t> precision;
  char letter = 's';
};

// Each returns the number of bytes that it wrote. Width and precision count bytes.
std::size_t WriteString(Output& out, const Conversion& conversion, std::string_view text);
// For d and i, `value` holds the bits of a signed number. The other letters are o, u, x and X.
std::size_t WriteInteger(Output& out, const Conversion& conversion, std::uint64_t value);
// For a, e, f and g, in either case.
std::size_t WriteFloat(Output& out, const Conversion& conversion, long double value);

}  // namespace shunt
