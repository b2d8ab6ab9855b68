#include "commands/text/column/table.h"

#include <algorithm>

#include "base/text/json_string.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/context.h"

namespace shunt::commands::column {
namespace {

using Row = std::vector<std::string_view>;

struct Column {
  std::size_t index = 0;
  std::string_view name;
  std::size_t width = 0;
  bool hidden = false;
  bool right = false;
  bool truncated = false;
  bool wrapped = false;

  std::string_view In(const Row& row) const { return index < row.size() ? row[index] : ""; }
};

Row SplitRow(std::string_view line, const TableOptions& options, MemoryCharge& charge) {
  const bool greedy = !options.separators;
  const std::string_view separators = greedy ? std::string_view(" \t") : *options.separators;
  const auto separator_at = [&](std::size_t at) -> std::size_t {
    const std::size_t size = DecodeRune(line.substr(at)).size;
    return separators.contains(line.substr(at, size)) ? size : 0;
  };
  Row row;
  for (std::size_t start = 0, end = 0; !line.empty(); start = end += separator_at(end)) {
    while (end < line.size() && separator_at(end) == 0) end += DecodeRune(line.substr(end)).size;
    if (row.size() + 1 == options.most_columns) end = line.size();
    if (end > start || !greedy) {
      charge.Add(2 * sizeof(std::string_view));
      row.push_back(line.substr(start, end - start));
    }
    if (end == line.size()) break;
  }
  return row;
}

std::size_t FindColumn(std::span<const Column> columns, std::string_view name) {
  const auto number = ParseInteger<std::size_t>(name);
  for (const Column& column : columns) {
    if (number ? column.index + 1 == *number : column.name == name) return column.index;
  }
  if (!number) Die("undefined column name '{}'", name);
  return columns.size();
}

void Mark(std::vector<Column>& columns, std::string_view list, bool Column::* flag) {
  if (list.empty()) return;
  for (const std::string_view name : Split(list, ',')) {
    const bool is_group = name == "0" || name == "-";
    const std::size_t index = is_group ? columns.size() : FindColumn(columns, name);
    for (Column& column : columns) {
      if (column.index == index || name == "0" || (name == "-" && column.name.empty())) {
        column.*flag = true;
      }
    }
  }
}

// Those that are printed, in their order.
std::vector<Column> ChooseColumns(std::size_t count, const Row& names,
                                  const TableOptions& options) {
  RequireMemory(2 * count * sizeof(Column));
  std::vector<Column> all(count);
  for (std::size_t i = 0; i < count; ++i) {
    all[i].index = i;
    all[i].name = all[i].In(names);
  }
  Mark(all, options.hidden, &Column::hidden);
  Mark(all, options.right, &Column::right);
  Mark(all, options.truncated, &Column::truncated);
  Mark(all, options.wrapped, &Column::wrapped);
  std::vector<Column> chosen;
  const auto choose = [&](std::size_t index) {
    if (index >= count || all[index].hidden) return;
    chosen.push_back(all[index]);
    all[index].hidden = true;
  };
  if (!options.order.empty()) {
    for (const std::string_view name : Split(options.order, ',')) choose(FindColumn(all, name));
  }
  for (std::size_t i = 0; i < count; ++i) choose(i);
  return chosen;
}

// Narrows in turn the columns that allow it, until the table fits.
void Fit(std::vector<Column>& columns, std::size_t gap, std::size_t width) {
  std::size_t total = gap * (columns.size() - 1);
  for (const Column& column : columns) total += column.width;
  for (std::size_t before = 0; total > width && total != before;) {
    CheckBudget();
    before = total;
    for (Column& column : columns) {
      const std::size_t least = std::max<std::size_t>(DisplayWidth(column.name), 1);
      if (total > width && (column.truncated || column.wrapped) && column.width > least) {
        --column.width;
        --total;
      }
    }
  }
}

// Removes and returns the start of `text` that fits in `width`, and at least one character.
std::string_view TakeFitting(std::string_view& text, std::size_t width) {
  std::size_t size = 0;
  for (std::size_t used = 0; size < text.size();) {
    const std::size_t next = DecodeRune(text.substr(size)).size;
    used += DisplayWidth(text.substr(size, next));
    if (used > width && size > 0) break;
    size += next;
  }
  return std::exchange(text, text.substr(size)).substr(0, size);
}

void PrintRow(Output& out, std::span<const Column> columns, Row& row, std::string_view gap) {
  for (bool more = true; std::exchange(more, false);) {
    CheckBudget();
    for (const Column& column : columns) {
      std::string_view rest = column.In(row);
      const std::string_view text = column.truncated || column.wrapped
                                        ? TakeFitting(rest, column.width)
                                        : std::exchange(rest, {});
      if (column.index < row.size()) row[column.index] = column.wrapped ? rest : "";
      more = more || (column.wrapped && !rest.empty());
      const bool last = &column == &columns.back();
      const std::size_t padding = column.width - std::min(column.width, DisplayWidth(text));
      if (column.right && !(last && text.empty())) out.Repeat(' ', padding);
      out.Write(text);
      if (!column.right && !last) out.Repeat(' ', padding);
      out.Write(last ? "\n" : gap);
    }
  }
}

void PrintJson(Output& out, std::span<const Column> columns, std::span<const Row> rows,
               std::string_view title) {
  out.Write("{\n   ");
  out.Write(JsonString(ToLower(title)));
  out.Write(": [\n      ");
  for (const Row& row : rows) {
    CheckBudget();
    out.Write(&row == rows.data() ? "{" : ",{");
    for (const Column& column : columns) {
      out.Write(&column == columns.data() ? "\n         " : ",\n         ");
      out.Write(JsonString(ToLower(column.name)));
      out.Write(": ");
      column.In(row).empty() ? out.Write("null") : out.Write(JsonString(column.In(row)));
    }
    out.Write("\n      }");
  }
  out.Write("\n   ]\n}\n");
}

}  // namespace

void PrintTable(Output& out, std::span<const std::string_view> lines, const TableOptions& options,
                std::size_t width) {
  Row names = options.names.empty() ? Row() : Split(options.names, ',');
  MemoryCharge charge(lines.size() * sizeof(Row));
  std::vector<Row> rows;
  std::size_t count = names.size();
  for (const std::string_view line : lines) {
    CheckBudget();
    count = std::max(count, rows.emplace_back(SplitRow(line, options, charge)).size());
    if (options.json && count > names.size() && options.hidden != "-") {
      Die("line {}: for JSON the name of the column {} is required", rows.size(), names.size() + 1);
    }
  }
  std::vector<Column> columns = ChooseColumns(count, names, options);
  if (rows.empty() || count == 0) return;
  const bool has_heading = options.headings && !names.empty();
  if (columns.empty()) return out.Repeat('\n', rows.size() + (has_heading ? 1 : 0));
  if (options.json) return PrintJson(out, columns, rows, options.title);
  for (Column& column : columns) {
    CheckBudget();
    column.width = DisplayWidth(column.name);
    for (const Row& row : rows) column.width = std::max(column.width, DisplayWidth(column.In(row)));
  }
  Fit(columns, DisplayWidth(options.gap), width);
  if (has_heading) PrintRow(out, columns, names, options.gap);
  for (Row& row : rows) PrintRow(out, columns, row, options.gap);
}

}  // namespace shunt::commands::column
