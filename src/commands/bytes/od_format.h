#pragma once

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/output.h"

namespace shunt::commands {

// One way in which od shows each block.
struct OdFormat {
  // Appends the formats in the value of -t. It may Die().
  static void Parse(std::string_view text, std::vector<OdFormat>& formats);

  // Of one field, with the blank before it.
  std::size_t FieldWidth() const;
  // Writes the fields of `block`, spread so that those of `block_size` bytes fill `line_width`.
  void Write(Output& out, std::string_view block, std::size_t block_size, std::size_t line_width,
             std::endian order) const;

  char letter = 'o';
  std::size_t size = 2;
  bool shows_text = false;
};

}  // namespace shunt::commands
