#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/grep/rg/printer.h"

namespace shunt::commands::rg {
namespace {

constexpr std::string_view kNameColor = "\33[35m";
constexpr std::string_view kNumberColor = "\33[32m";
constexpr std::string_view kMatchColor = "\33[1m\33[31m";

class TextPrinter final : public Printer {
 public:
  TextPrinter(Output& out, const Args& args)
      : out_(out),
        args_(args),
        heading_(args.heading && !args.line_per_match),
        separates_((args.lines_before() > 0 || args.lines_after() > 0) && args.context_separator) {}

  void StartFile(std::string_view name, bool shows_name) override {
    name_ = name;
    shows_name_ = shows_name;
    started_ = false;
  }

  void Print(const Record& record) override {
    const bool first = !std::exchange(started_, true);
    if (std::exchange(printed_, true) && first && heading_) {
      out_.Write(newline_);
    } else if (separates_ && record.after_gap && std::exchange(needs_separator_, true)) {
      out_.Write(*args_.context_separator);
      out_.Write(newline_);
    }
    if (first && heading_ && shows_name_) PrintName(newline_);
    record.is_run ? PrintRun(record) : PrintLine(record);
  }

  void EndFile(const Tally& tally) override {
    const bool counts = args_.report == Report::kCount || args_.report == Report::kCountMatches;
    if (counts && (tally.lines > 0 || args_.includes_zero)) {
      if (shows_name_) PrintName(":");
      const bool by_match =
          args_.report == Report::kCountMatches || args_.only_matching || tally.spans_lines;
      out_.Print("{}{}", by_match && !args_.invert ? tally.matches : tally.lines, newline_);
    } else if (args_.report == (tally.lines > 0 ? Report::kMatching : Report::kOthers)) {
      PrintName(newline_);
    } else if (args_.report == Report::kLines && tally.first_nul && tally.lines > 0) {
      out_.Print("{}{}{} (found \"\\0\" byte around offset {})\n", shows_name_ ? name_ : "",
                 shows_name_ ? ": " : "",
                 tally.withheld ? "binary file matches"
                                : "WARNING: stopped searching binary file after match",
                 *tally.first_nul);
    }
  }

 private:
  void PrintLine(const Record& record) {
    const RegexSpan line{0, record.text.size()};
    if (record.matches.empty() || !(args_.only_matching || args_.line_per_match)) {
      PrintHead(record, record.number, ColumnOf(record.matches), 0);
      return PrintText(record, line, record.matches, record.ending);
    }
    for (const RegexSpan& match : record.matches) {
      PrintHead(record, record.number, match.begin + 1, match.begin);
      PrintText(record, args_.only_matching ? match : line, {&match, 1}, record.ending);
    }
  }

  void PrintRun(const Record& record) {
    const std::string_view text = record.text;
    std::span<const RegexSpan> rest = record.matches;
    std::uint64_t number = record.number;
    for (std::size_t begin = 0, next = 0; begin < text.size(); begin = next, ++number) {
      CheckBudget();
      const std::size_t end = std::min(text.find('\n', begin), text.size());
      next = std::min(end + 1, text.size());
      const bool has_return = args_.crlf && end < next && end > begin && text[end - 1] == '\r';
      const RegexSpan line{begin, end - (has_return ? 1 : 0)};
      while (!rest.empty() && rest.front().begin < begin && rest.front().end <= begin)
        rest = rest.subspan(1);
      const auto beyond = std::ranges::find_if(rest, [&](RegexSpan m) { return m.begin > end; });
      PrintLineOfRun(record, number, line, {rest.begin(), beyond},
                     text.substr(line.end, next - line.end));
    }
  }

  // As ripgrep does, it counts most columns from the start of the run.
  void PrintLineOfRun(const Record& record, std::uint64_t number, RegexSpan line,
                      std::span<const RegexSpan> matches, std::string_view ending) {
    if (!args_.only_matching && !args_.line_per_match) {
      PrintHead(record, number, ColumnOf(record.matches), line.begin);
      return PrintText(record, line, matches, ending);
    }
    for (const RegexSpan& match : matches) {
      const RegexSpan part{std::max(match.begin, line.begin), std::min(match.end, line.end)};
      if (args_.only_matching && part.begin < part.end) {
        PrintHead(record, number, match.begin + 1, match.begin);
        PrintText(record, part, {&match, 1}, ending);
      } else if (!args_.only_matching && match.begin >= line.begin) {
        PrintHead(record, number, match.begin - line.begin + 1, line.begin);
        PrintText(record, line, {&match, 1}, ending);
      }
    }
  }

  static std::size_t ColumnOf(std::span<const RegexSpan> matches) {
    return matches.empty() ? 0 : matches.front().begin + 1;
  }

  // A `column` of 0 is none, and `offset` is from the record's start.
  void PrintHead(const Record& record, std::uint64_t number, std::size_t column,
                 std::size_t offset) {
    const std::string_view separator = record.selected ? args_.match_mark : args_.context_mark;
    if (shows_name_ && !heading_) PrintName(separator);
    if (args_.line_numbers.value_or(args_.column)) PrintNumber(number, kNumberColor, separator);
    if (args_.column && column > 0) PrintNumber(column, "", separator);
    if (args_.byte_offsets) PrintNumber(record.offset + offset, "", separator);
  }

  void PrintText(const Record& record, RegexSpan line, std::span<const RegexSpan> matches,
                 std::string_view ending) {
    const std::string_view text = record.text;
    while (args_.trims && !line.empty() && IsSpace(text[line.begin])) ++line.begin;
    const std::size_t size = line.size() + (args_.only_matching ? 0 : ending.size());
    if (args_.most_columns == 0 || size <= args_.most_columns) {
      PrintMarked(text, line, matches);
    } else if (args_.previews) {
      line.end = line.begin + RuneOffset(line.In(text), args_.most_columns);
      PrintMarked(text, line, matches);
      const auto more =
          std::ranges::count_if(matches, [&](RegexSpan m) { return m.begin >= line.end; });
      if (matches.empty()) out_.Write(" [... omitted end of long line]");
      if (!matches.empty()) out_.Print(" [... {} more match{}]", more, more == 1 ? "" : "es");
    } else if (record.matches.empty() || !args_.needs_matches() || args_.only_matching) {
      out_.Print("[Omitted long {} line]", record.selected ? "matching" : "context");
    } else {
      out_.Print("[Omitted long line with {} matches]", record.matches.size());
    }
    const bool ends_anew = args_.only_matching || args_.color || ending.empty() ||
                           (record.is_run && args_.needs_matches());
    out_.Write(ends_anew ? newline_ : ending);
    if (args_.line_buffered) out_.Flush();
  }

  void PrintMarked(std::string_view text, RegexSpan line, std::span<const RegexSpan> matches) {
    while (args_.color && !matches.empty()) {
      RegexSpan match = matches.front();
      for (matches = matches.subspan(1); !matches.empty() && matches.front().begin == match.end;
           matches = matches.subspan(1))
        match.end = matches.front().end;
      const RegexSpan shown{std::max(match.begin, line.begin), std::min(match.end, line.end)};
      if (shown.begin >= shown.end) continue;
      out_.Write(text.substr(line.begin, shown.begin - line.begin));
      Paint(shown.In(text), kMatchColor);
      line.begin = shown.end;
    }
    out_.Write(line.In(text));
  }

  void PrintName(std::string_view separator) {
    Paint(name_, kNameColor);
    args_.null_after_name ? out_.Put('\0') : out_.Write(separator);
  }

  void PrintNumber(std::uint64_t number, std::string_view color, std::string_view separator) {
    const fmt::format_int digits(number);
    Paint({digits.data(), digits.size()}, color);
    out_.Write(separator);
  }

  void Paint(std::string_view text, std::string_view color) {
    if (!args_.color) return out_.Write(text);
    out_.Print("\33[0m{}{}\33[0m", color, text);
  }

  Output& out_;
  const Args& args_;
  const std::string_view newline_ = args_.crlf ? "\r\n" : "\n";
  const bool heading_;
  const bool separates_;
  bool printed_ = false;
  bool needs_separator_ = false;
  std::string_view name_;
  bool shows_name_ = false;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Printer> MakeTextPrinter(Output& out, const Args& args) {
  return std::make_unique<TextPrinter>(out, args);
}

}  // namespace shunt::commands::rg
