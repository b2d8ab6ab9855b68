#include "commands/grep/grep_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "toolkit/inputs.h"

namespace shunt::commands::grep {

void Printer::Colors::Read(std::string_view settings) {
  for (const std::string_view setting : Split(settings, ':')) {
    const std::string_view key = setting.substr(0, 2);
    const std::string_view value = setting.substr(std::min<std::size_t>(3, setting.size()));
    if (key == "mt" || key == "ms") selected_match = value;
    if (key == "mt" || key == "mc") context_match = value;
    if (key == "sl") selected_line = value;
    if (key == "cx") context_line = value;
    if (key == "fn") name = value;
    if (key == "ln") line_number = value;
    if (key == "bn") byte_offset = value;
    if (key == "se") separator = value;
    if (key == "rv") reversed = true;
    if (key == "ne") erases = false;
  }
}

Printer::Printer(Context& ctx, const Args& args, const Regex& regex)
    : ctx_(ctx),
      out_(ctx.out),
      args_(args),
      regex_(regex),
      options_{
          .invert = args.invert, .delimiter = args.delimiter, .most_selected = args.most_selected},
      checks_encoding_(args.binary != Binary::kText && !UsesByteLocale(ctx.env)) {
  if (args.prints_lines()) {
    options_.numbers_lines = args.line_numbers;
    options_.before = args.before.value_or(args.context.value_or(0));
    options_.after = args.after.value_or(args.context.value_or(0));
    if (args.only_matching || args.color) options_.spans = &regex;
  } else {
    options_.stops_at_first = args.quiet || args.listing != Listing::kNone;
    options_.only_counts = !options_.stops_at_first;
  }
  options_.may_seem_empty = !args.invert;
  if (args.color) colors_.Read(ctx.env.Get("GREP_COLORS").value_or(""));
}

SearchResult Printer::Search(Reader& in, const BlockScan& start, std::string_view name,
                             bool shows_name) {
  name_ = name;
  shows_name_ = shows_name;
  has_nul_ = withheld_ = false;
  if (args_.prints_lines() && (args_.line_buffered || args_.initial_tab)) {
    const FileInfo info = in.stream().Info();
    flushes_ = args_.line_buffered && !info.is_regular();
    const std::uint64_t most = info.is_regular() ? info.size + args_.line_numbers : INT64_MAX;
    number_width_ = args_.initial_tab ? std::to_string(most).size() : 0;
  }
  SearchResult result = SearchLines(in, options_, *this, start);
  if (has_nul_ && args_.binary == Binary::kSkip) result.selected = 0;
  if (withheld_ && args_.binary == Binary::kReport) ctx_.Warn("{}: binary file matches", name);
  PrintSummary(result.selected);
  return result;
}

void Printer::PrintSummary(std::uint64_t count) {
  if (args_.quiet) return;
  if (args_.listing == (count > 0 ? Listing::kMatching : Listing::kOthers)) {
    Paint(name_, colors_.name);
    out_.Put(args_.null_after_name ? '\0' : '\n');
  } else if (args_.listing == Listing::kNone && args_.count) {
    if (shows_name_) PrintName(':');
    out_.Print("{}\n", count);
  }
}

// In a binary file, a NUL ends a line too.
bool Printer::OnBlock(std::string_view& block, std::uint64_t /*offset*/, bool has_nul) {
  if (args_.binary == Binary::kText || args_.delimiter == '\0' || !has_nul) return true;
  has_nul_ = true;
  if (args_.binary == Binary::kSkip) return false;
  EndLinesAtNuls(block, without_nuls_);
  return true;
}

bool Printer::OnLine(const FoundLine& line) {
  if (!args_.prints_lines()) return !args_.quiet && args_.listing == Listing::kNone;
  if (has_nul_) {
    withheld_ |= line.selected;
    printed_ |= line.selected;
    return !line.selected;
  }
  const bool has_context = args_.before || args_.after || args_.context;
  if (std::exchange(printed_, true) && line.after_gap && has_context && args_.group_separator) {
    Paint(*args_.group_separator, colors_.separator);
    out_.Put('\n');
  }
  if (args_.only_matching) {
    PrintMatches(line);
  } else if (PrintHead(line, {0, line.text.size()})) {
    if (args_.color) {
      PrintColored(line);
    } else {
      out_.Write(line.text);
    }
    out_.Put(args_.delimiter);
  }
  if (flushes_) out_.Flush();
  return true;
}

void Printer::PrintMatches(const FoundLine& line) {
  if (line.selected == args_.invert) return;
  ForEachMatch(regex_, line, [&](RegexSpan match) {
    if (match.empty() || !PrintHead(line, match)) return;
    Paint(match.In(line.text), line.selected ? colors_.selected_match : colors_.context_match);
    out_.Put(args_.delimiter);
  });
}

void Printer::PrintColored(const FoundLine& line) {
  const bool looks_selected = line.selected != (args_.invert && colors_.reversed);
  const std::string& line_color = looks_selected ? colors_.selected_line : colors_.context_line;
  const std::string& match_color = line.selected ? colors_.selected_match : colors_.context_match;
  std::size_t done = 0;
  if (line.selected != args_.invert && !match_color.empty()) {
    ForEachMatch(regex_, line, [&](RegexSpan match) {
      if (match.empty()) return;
      StartColor(line_color);
      out_.Write(line.text.substr(done, match.begin - done));
      Paint(match.In(line.text), match_color);
      done = match.end;
    });
  }
  if (done < line.text.size()) Paint(line.text.substr(done), line_color);
}

// False if `part` must not be printed, because it is not text.
bool Printer::PrintHead(const FoundLine& line, RegexSpan part) {
  if (checks_encoding_ && !IsValidUtf8(part.In(line.text))) {
    withheld_ = true;
    return false;
  }
  const char separator = line.selected ? ':' : '-';
  if (shows_name_) PrintName(separator);
  if (args_.line_numbers) PrintNumber(line.number, colors_.line_number, separator);
  if (args_.byte_offsets) PrintNumber(line.offset + part.begin, colors_.byte_offset, separator);
  const bool has_head = shows_name_ || args_.line_numbers || args_.byte_offsets;
  if (args_.initial_tab && has_head && !part.empty()) out_.Put('\t');
  return true;
}

void Printer::PrintName(char separator) {
  Paint(name_, colors_.name);
  if (args_.null_after_name) return out_.Put('\0');
  Paint({&separator, 1}, colors_.separator);
}

void Printer::PrintNumber(std::uint64_t number, const std::string& color, char separator) {
  const fmt::format_int digits(number);
  if (digits.size() < number_width_) {
    Paint(fmt::format("{:{}}", number, number_width_), color);
  } else {
    Paint({digits.data(), digits.size()}, color);
  }
  Paint({&separator, 1}, colors_.separator);
}

void Printer::StartColor(const std::string& color) {
  if (!color.empty()) out_.Print("\33[{}m{}", color, colors_.erases ? "\33[K" : "");
}

void Printer::Paint(std::string_view text, const std::string& color) {
  if (!args_.color || color.empty()) return out_.Write(text);
  StartColor(color);
  out_.Write(text);
  out_.Write(colors_.erases ? "\33[m\33[K" : "\33[m");
}

}  // namespace shunt::commands::grep
