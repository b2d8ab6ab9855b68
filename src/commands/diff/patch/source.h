#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/diff/line_diff.h"

namespace shunt::commands::patch {

// A cursor on the lines of a patch.
struct Source {
  bool at_end() const { return next >= lines.size(); }
  // A line ahead, without its indent and its line end. Empty at the end.
  std::string_view Peek(std::size_t ahead = 0) const;
  std::string_view Take();
  // Blames the line that was taken last.
  [[noreturn]] void DieMalformed() const;

  diff::Lines lines;
  std::size_t next = 0;  // Also the number of the line that was taken last.
  std::size_t indent = 0;
  bool strips_cr = false;
};

// Removes up to `most` columns of indent from `line`, and returns how many there were.
std::size_t TakeIndent(std::string_view& line, std::size_t most = SIZE_MAX);
bool TakePrefix(std::string_view& text, std::string_view prefix);

// "N" or "N,M".
struct NumberPair {
  std::int64_t first;
  std::optional<std::int64_t> second;
};
std::optional<NumberPair> TakeNumbers(std::string_view& text);

// Such as "3,4c3".
struct NormalCommand {
  NumberPair before;
  char letter;
  NumberPair after;
};
std::optional<NormalCommand> ParseNormalCommand(std::string_view line);

}  // namespace shunt::commands::patch
