#include "commands/files/ls/columns.h"

#include <algorithm>
#include <vector>

#include "base/tasks/budget.h"

namespace shunt::commands::ls {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowest = 1 + kGap;

std::size_t RowsFor(std::size_t cells, std::size_t columns) { return ((cells - 1) / columns) + 1; }

// Each includes the gap after it. Empty if they do not fit.
std::vector<std::size_t> TryColumns(std::span<const Cell> cells, std::size_t columns,
                                    std::size_t page_width, bool across) {
  CheckBudget();
  const std::size_t rows = RowsFor(cells.size(), columns);
  std::vector<std::size_t> widths(columns, kNarrowest);
  std::size_t total = columns * kNarrowest;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t column = across ? i % columns : i / rows;
    const std::size_t width = cells[i].width + (column + 1 == columns ? 0 : kGap);
    if (width <= widths[column]) continue;
    total += width - widths[column];
    widths[column] = width;
    if (total >= page_width && columns > 1) return {};
  }
  return widths;
}

void Pad(Output& out, std::size_t from, std::size_t to, std::size_t tab_size) {
  while (from < to) {
    const bool tab = tab_size != 0 && to / tab_size > (from + 1) / tab_size;
    out.Put(tab ? '\t' : ' ');
    from += tab ? tab_size - (from % tab_size) : 1;
  }
}

}  // namespace

void PrintColumns(Output& out, std::span<const Cell> cells, const Page& page, bool across) {
  if (page.width == 0) return PrintFlowing(out, cells, page, ' ');
  std::vector<std::size_t> widths;
  for (std::size_t columns = std::min(cells.size(), RowsFor(page.width, kNarrowest));
       widths.empty(); --columns) {
    widths = TryColumns(cells, columns, page.width, across);
  }
  const std::size_t rows = RowsFor(cells.size(), widths.size());
  for (std::size_t row = 0; row < rows; ++row) {
    std::size_t start = 0;
    std::size_t position = 0;
    for (std::size_t column = 0; column < widths.size(); start += widths[column++]) {
      const std::size_t index = across ? (row * widths.size()) + column : (column * rows) + row;
      if (index >= cells.size()) break;
      Pad(out, position, start, page.tab_size);
      out.Write(cells[index].text);
      position = start + cells[index].width;
    }
    out.Put(page.line_end);
  }
}

void PrintFlowing(Output& out, std::span<const Cell> cells, const Page& page, char separator) {
  std::size_t position = 0;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) {
      const bool fits = page.width == 0 || position + kGap + cell.width < page.width;
      out.Put(separator);
      out.Put(fits ? ' ' : page.line_end);
      position = fits ? position + kGap : 0;
    }
    out.Write(cell.text);
    position += cell.width;
  }
  out.Put(page.line_end);
}

}  // namespace shunt::commands::ls
