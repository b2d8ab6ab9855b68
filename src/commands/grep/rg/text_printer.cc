#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text/scan.h"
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
        separates_((args.before > 0 || args.after > 0) && !args.passes_all &&
                   args.context_separator) {}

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
    if (record.matches.empty() || !(args_.only_matching || args_.line_per_match)) {
      return PrintLines(record, {0, record.text.size()}, record.matches);
    }
    for (const RegexSpan& match : record.matches) {
      PrintLines(record, args_.only_matching ? match : LineAround(record.text, match.begin),
                 {&match, 1});
    }
  }

  void EndFile(const Tally& tally) override {
    const bool counts = args_.report == Report::kCount || args_.report == Report::kCountMatches;
    if (counts && (tally.lines > 0 || args_.includes_zero)) {
      if (shows_name_) PrintName(":");
      const bool by_match =
          args_.report == Report::kCountMatches || args_.only_matching || args_.multiline;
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
  static RegexSpan LineAround(std::string_view text, std::size_t at) {
    return {FindLastByte(text.substr(0, at), '\n') + 1, std::min(text.find('\n', at), text.size())};
  }

  // Prints `part` of the record, with a head on each of its lines.
  void PrintLines(const Record& record, RegexSpan part, std::span<const RegexSpan> matches) {
    std::uint64_t number = record.number;
    if (args_.multiline) number += CountByte(record.text.substr(0, part.begin), '\n');
    const std::string_view text = record.text.substr(0, part.end);
    do {
      const RegexSpan line{part.begin, std::min(text.find('\n', part.begin), text.size())};
      const std::string_view separator = record.selected ? args_.match_mark : args_.context_mark;
      if (shows_name_ && !heading_) PrintName(separator);
      if (args_.line_numbers.value_or(args_.column)) PrintNumber(number++, kNumberColor, separator);
      if (args_.column && !matches.empty()) {
        const std::size_t start = matches.front().begin;
        PrintNumber(start - LineAround(text, start).begin + 1, "", separator);
      }
      const bool at_match = args_.line_per_match && !matches.empty();
      if (args_.byte_offsets)
        PrintNumber(record.offset + (at_match ? matches.front() : line).begin, "", separator);
      PrintText(record, line, matches);
      part.begin = line.end + 1;
    } while (part.begin < part.end + (args_.only_matching ? 0 : 1));
  }

  void PrintText(const Record& record, RegexSpan line, std::span<const RegexSpan> matches) {
    const std::string_view text = record.text;
    while (args_.trims && !line.empty() && IsSpace(text[line.begin])) ++line.begin;
    const std::size_t size = line.size() + (args_.only_matching ? 0 : 1);
    if (args_.most_columns == 0 || size <= args_.most_columns) {
      PrintMarked(text, line, matches);
    } else if (args_.previews) {
      line.end = line.begin + RuneOffset(line.In(text), args_.most_columns);
      PrintMarked(text, line, matches);
      const auto more =
          std::ranges::count_if(matches, [&](RegexSpan m) { return m.begin >= line.end; });
      if (matches.empty()) out_.Write(" [... omitted end of long line]");
      if (!matches.empty()) out_.Print(" [... {} more match{}]", more, more == 1 ? "" : "es");
    } else if (matches.empty() || args_.only_matching) {
      out_.Print("[Omitted long {} line]", record.selected ? "matching" : "context");
    } else {
      out_.Print("[Omitted long line with {} matches]", record.matches.size());
    }
    out_.Write(args_.only_matching || args_.color || record.ending.empty() ? newline_
                                                                           : record.ending);
    if (args_.line_buffered) out_.Flush();
  }

  void PrintMarked(std::string_view text, RegexSpan line, std::span<const RegexSpan> matches) {
    for (const RegexSpan& match : args_.color ? matches : matches.first(0)) {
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
