#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/io/output.h"

namespace shunt::commands::ls {

struct Cell {
  std::string text;
  std::size_t width = 0;  // On a terminal.
};

struct Page {
  std::size_t width;     // 0 for no limit.
  std::size_t tab_size;  // 0 to pad with spaces only.
  char line_end;
};

// In as many columns as fit, filled downwards or `across`.
void PrintColumns(Output& out, std::span<const Cell> cells, const Page& page, bool across);
// One after the other, with `separator` and a space between them.
void PrintFlowing(Output& out, std::span<const Cell> cells, const Page& page, char separator);

}  // namespace shunt::commands::ls
