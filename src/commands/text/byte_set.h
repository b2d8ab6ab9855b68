#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/unicode.h"
#include "toolkit/context.h"

namespace shunt::commands {

// One of tr's sets, spelled out.
struct ByteSet {
  struct Class {
    std::size_t offset;
    CharClass which;
    bool is_case() const { return which == CharClass::kUpper || which == CharClass::kLower; }
  };

  // Dies for a mistake.
  static ByteSet Parse(Context& ctx, std::string_view text);

  // Repeats the byte of `[c*]` until the set has `size` bytes.
  void Fill(std::size_t size);

  std::string bytes;
  std::vector<Class> classes;
  bool ends_in_class = false;
  bool has_equivalence = false;
  int fills = 0;  // How many `[c*]` it has, with the place and byte of the last.
  std::size_t fill_offset = 0;
  char fill_byte = 0;
};

}  // namespace shunt::commands
