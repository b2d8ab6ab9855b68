#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/io/output.h"

namespace shunt::commands::column {

// The lists name columns by number or name, with commas between.
struct TableOptions {
  std::optional<std::string> separators;  // Without them, runs of blanks separate.
  std::string gap = "  ";
  std::string title = "table";
  std::string names;
  std::string order;
  std::string hidden;
  std::string right;
  std::string truncated;
  std::string wrapped;
  std::size_t most_columns = SIZE_MAX;
  bool headings = true;
  bool json = false;
};

void PrintTable(Output& out, std::span<const std::string_view> lines, const TableOptions& options,
                std::size_t width);

}  // namespace shunt::commands::column
