#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "toolkit/context.h"

// What head and tail share.

namespace shunt::commands {

// So many lines or bytes.
struct Amount {
  enum class Unit : std::uint8_t { kLines, kBytes };

  // A leading `sign` sets `from_other_end`. Dies if `text` is not a number.
  static Amount Parse(std::string_view text, Unit unit, char sign);

  Unit unit = Unit::kLines;
  std::uint64_t count = 10;
  bool from_other_end = false;  // As in head -n -3 and tail -n +3.
};

enum class Headers : std::uint8_t { kIfSeveral, kAlways, kNever };

class HeaderPrinter {
 public:
  HeaderPrinter(Output& out, Headers headers, std::size_t file_count)
      : out_(out),
        enabled_(headers == Headers::kAlways || (headers != Headers::kNever && file_count > 1)) {}

  void Print(std::string_view name);

 private:
  Output& out_;
  const bool enabled_;
  bool first_ = true;
};

// These two consume their part of `in`, and write it to `out` unless that is null.
void TakeFirst(Reader& in, Amount amount, char delimiter, Output* out);
// Returns the last part.
std::string TakeAllButLast(Reader& in, Amount amount, char delimiter, Output* out);

// Where the last `amount` of `text` starts. 0 if it has no more than that.
std::size_t StartOfLast(std::string_view text, Amount amount, char delimiter);

}  // namespace shunt::commands
