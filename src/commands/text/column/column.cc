#include <deque>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/text/column/table.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using column::TableOptions;

constexpr std::size_t kTabWidth = 8;
constexpr std::size_t kUsualWidth = 80;

struct Args : TableOptions {
  bool table = false;
  bool rows_first = false;
  bool keeps_empty = false;
  std::optional<std::size_t> width;
  std::vector<std::string> files;
};

void PrintList(Output& out, std::span<const std::string_view> items, std::size_t width,
               bool rows_first) {
  std::size_t widest = 0;
  for (const std::string_view item : items) widest = std::max(widest, DisplayWidth(item));
  const std::size_t tabs = widest / kTabWidth + 1;
  const std::size_t columns = std::max<std::size_t>(width / (tabs * kTabWidth), 1);
  const std::size_t rows = (items.size() + columns - 1) / columns;
  const std::size_t step = rows_first ? 1 : rows;
  for (std::size_t row = 0; row < rows; ++row) {
    CheckBudget();
    const std::size_t first = rows_first ? row * columns : row;
    const std::size_t end = std::min(items.size(), first + columns * step);
    for (std::size_t i = first; i < end; i += step) {
      out.Write(items[i]);
      if (i + step < end) out.Repeat('\t', tabs - DisplayWidth(items[i]) / kTabWidth);
    }
    out.Put('\n');
  }
}

void CheckModes(const Args& args) {
  if (args.rows_first && (args.table || args.json)) {
    Die("mutually exclusive arguments: --table --fillrows");
  }
  if (args.json && args.names.empty()) Die("option --table-columns required for --json");
  const std::string lists =
      args.names + args.order + args.hidden + args.right + args.truncated + args.wrapped;
  if (!args.table && !args.json && !lists.empty()) Die("option --table required for all --table-*");
}

int Run(Context& ctx, const Args& args) {
  CheckModes(args);
  std::deque<std::string> texts;
  std::vector<std::string_view> lines;
  MemoryCharge charge;
  const int status = ForEachInput(ctx, args.files, [&](Reader& in, std::string_view) {
    std::string_view text = texts.emplace_back(in.ReadAll());
    if (text.empty()) return;
    if (text.ends_with('\n')) text.remove_suffix(1);
    charge.Add(text.size() + 2 * CountByte(text, '\n') * sizeof(std::string_view));
    for (const std::string_view line : Split(text, '\n')) {
      const bool blank = TrimSpace(line).empty();
      if (!blank || args.keeps_empty) lines.push_back(blank ? "" : line);
    }
  });
  const auto terminal = ParseInteger<std::uint32_t>(ctx.env.Get("COLUMNS").value_or(""));
  const std::size_t width = args.width.value_or(terminal > 0U ? *terminal : kUsualWidth);
  if (args.table || args.json) {
    PrintTable(ctx.out, lines, args, width);
  } else {
    PrintList(ctx.out, lines, width, args.rows_first);
  }
  return status;
}

std::size_t ParseSize(std::string_view text, std::string_view what) {
  const auto size = ParseInteger<std::uint32_t>(text);
  if (!size) Die("invalid {} argument: '{}'", what, text);
  return *size;
}

void SetWidth(Args& args, std::string_view text) { args.width = ParseSize(text, "columns"); }

void SetLimit(Args& args, std::string_view text) {
  args.most_columns = ParseSize(text, "columns limit");
  if (args.most_columns == 0) Die("columns limit must be greater than zero");
}

}  // namespace

Command Column() {
  using Text = std::string;
  return Spec<Args>("column", "[OPTION]... [FILE]...", "Arrange lines in columns, or as a table.")
      .Flag('t', "table", &Args::table, "align the fields of each line")
      .Value<std::optional<Text>>('s', "separator", "CHARS", &Args::separators,
                                  "each of CHARS ends a field")
      .Value<Text>('o', "output-separator", "STRING", &Args::gap, "put STRING between columns")
      .Value('c', "output-width", "WIDTH", SetWidth, "fill WIDTH, not $COLUMNS or 80")
      .Also("columns")
      .Flag('x', "fillrows", &Args::rows_first, "fill rows before columns")
      .Flag('L', "keep-empty-lines", &Args::keeps_empty, "do not skip blank lines")
      .Also("table-empty-lines")
      .Value<Text>('N', "table-columns", "NAMES", &Args::names, "name the columns")
      .Flag<bool>('d', "table-noheadings", &Args::headings, false, "do not print their names")
      .Value('l', "table-columns-limit", "NUM", SetLimit, "column NUM takes the rest of a line")
      .Value<Text>('O', "table-order", "LIST", &Args::order, "print these columns first")
      .Value<Text>('H', "table-hide", "LIST", &Args::hidden, "omit these; - is all unnamed ones")
      .Value<Text>('R', "table-right", "LIST", &Args::right, "align these to the right")
      .Value<Text>('T', "table-truncate", "LIST", &Args::truncated, "cut these to fit the width")
      .Value<Text>('W', "table-wrap", "LIST", &Args::wrapped, "wrap these to fit the width")
      .Flag<bool>('J', "json", &Args::json, true, "print the table as JSON")
      .Value<Text>('n', "table-name", "NAME", &Args::title, "its key in the JSON")
      .Operands(&Args::files, Role::kRead)
      .Details("A LIST has the names or numbers of columns, with commas between. 0 is all.")
      .Runs(Run);
}

}  // namespace shunt::commands
