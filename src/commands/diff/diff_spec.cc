#include "commands/diff/diff_args.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Args = DiffArgs;
using Style = Args::Style;
using Text = std::string_view;

std::size_t ParseAmount(Text text, Text what, std::size_t least) {
  const auto amount = ParseCount(text);
  if (!amount || *amount < least) DieWithUsage("invalid {} '{}'", what, text);
  return std::min<std::size_t>(*amount, INT32_MAX);
}

template <Style Wanted>
void SetStyle(Args& args) {
  if (args.chosen_style.value_or(Wanted) != Wanted) {
    DieWithUsage("conflicting output style options");
  }
  args.chosen_style = Wanted;
}

template <Style Wanted>
void SetOptionalContext(Args& args, std::optional<Text> lines) {
  SetStyle<Wanted>(args);
  args.chosen_context = std::max(args.chosen_context.value_or(0),
                                 lines ? ParseAmount(*lines, "context length", 0) : 3);
}

template <Style Wanted>
void SetContext(Args& args, Text lines) {
  SetOptionalContext<Wanted>(args, lines);
}

template <Args::Group Kind>
void SetGroupFormat(Args& args, Text format) {
  SetStyle<Style::kMerged>(args);
  args.group_formats[Kind] = format;
}

template <Args::Group Kind>
void SetLineFormat(Args& args, Text format) {
  SetStyle<Style::kMerged>(args);
  args.line_formats[Kind] = format;
}

void SetLineFormats(Args& args, Text format) {
  SetStyle<Style::kMerged>(args);
  args.line_formats.fill(std::string(format));
}

void SetIfdef(Args& args, Text macro) {
  std::string name;
  for (const char byte : macro) name.append(byte == '%' ? 2 : 1, byte);
  SetGroupFormat<Args::kOld>(args, fmt::format("#ifndef {0}\n%<#endif /* ! {0} */\n", name));
  SetGroupFormat<Args::kNew>(args, fmt::format("#ifdef {0}\n%>#endif /* {0} */\n", name));
  SetGroupFormat<Args::kChanged>(
      args, fmt::format("#ifndef {0}\n%<#else /* {0} */\n%>#endif /* {0} */\n", name));
}

void SetColor(Args& args, std::optional<Text> when) {
  if (when && when != "always" && when != "never" && when != "auto") {
    DieWithUsage("invalid color '{}'", *when);
  }
  args.colored = when == "always";
}

void AddLabel(Args& args, Text label) {
  if (args.labels.size() == 2) Die("too many file label options");
  args.labels.emplace_back(label);
}

void AddStyles(Spec<Args>& spec) {
  spec.Flag(kNoLetter, "normal", SetStyle<Style::kNormal>, "print the changes alone (the default)")
      .Flag('q', "brief", &Args::brief, "say only whether files differ")
      .Flag('s', "report-identical-files", &Args::reports_identical, "also name equal files")
      .Flag('u', kNoName, SetStyle<Style::kUnified>, "print a unified diff")
      .Value('U', kNoName, "NUM", SetContext<Style::kUnified>, "-u with NUM lines of context")
      .OptionalValue(kNoLetter, "unified", "NUM", SetOptionalContext<Style::kUnified>, "-u or -U")
      .Flag('c', kNoName, SetStyle<Style::kContext>, "print a context diff")
      .Value('C', kNoName, "NUM", SetContext<Style::kContext>, "-c with NUM lines of context")
      .OptionalValue(kNoLetter, "context", "NUM", SetOptionalContext<Style::kContext>, "-c or -C")
      .Value(
          kNoLetter, "context-lines", "NUM",
          [](Args& a, Text n) { a.chosen_context = ParseAmount(n, "context length", 0); },
          "the lines of context for -u or -c, as in -u0")
      .AlsoAsDashNumber()
      .Flag('e', "ed", SetStyle<Style::kEd>, "print a script for ed")
      .Flag('n', "rcs", SetStyle<Style::kRcs>, "print the changes as RCS stores them")
      .Flag('y', "side-by-side", SetStyle<Style::kColumns>, "print the files in two columns")
      .Value(
          'W', "width", "NUM", [](Args& a, Text n) { a.width = ParseAmount(n, "width", 1); },
          "the width of both columns together (130)")
      .Flag(kNoLetter, "left-column", &Args::left_column, "print common lines only on the left")
      .Flag(kNoLetter, "suppress-common-lines", &Args::omits_common, "-y without common lines")
      .Flag('p', "show-c-function", &Args::shows_c_functions, "name the function of each hunk")
      .Value('F', "show-function-line", "RE", &Args::function_patterns,
             "head each hunk with the last line before it that matches")
      .Value('L', "label", "TEXT", AddLabel, "stands for a file's name and time; once for each")
      .Flag('t', "expand-tabs", &Args::expands_tabs, "print tabs as spaces")
      .Flag('T', "initial-tab", &Args::initial_tab, "put a tab between a line and its mark")
      .Value(
          kNoLetter, "tabsize", "NUM",
          [](Args& a, Text n) { a.tab_size = ParseAmount(n, "tabsize", 1); },
          "the distance between tab stops (8)")
      .Flag(kNoLetter, "suppress-blank-empty", &Args::bare_empty_lines,
            "print no blank before an empty line")
      .OptionalValue(kNoLetter, "color", "WHEN", SetColor, "always, never or auto");
}

void AddFormats(Spec<Args>& spec) {
  spec.Value('D', "ifdef", "NAME", SetIfdef, "merge the files with #ifdef NAME")
      .Value(kNoLetter, "line-format", "FORMAT", SetLineFormats, "merge, printing each line so")
      .Value(kNoLetter, "old-line-format", "FORMAT", SetLineFormat<Args::kOld>,
             "for lines of the first file")
      .Value(kNoLetter, "new-line-format", "FORMAT", SetLineFormat<Args::kNew>,
             "for lines of the second file")
      .Value(kNoLetter, "unchanged-line-format", "FORMAT", SetLineFormat<Args::kUnchanged>,
             "for common lines")
      .Value(kNoLetter, "old-group-format", "FORMAT", SetGroupFormat<Args::kOld>, "for deletions")
      .Value(kNoLetter, "new-group-format", "FORMAT", SetGroupFormat<Args::kNew>, "for insertions")
      .Value(kNoLetter, "changed-group-format", "FORMAT", SetGroupFormat<Args::kChanged>,
             "for replacements")
      .Value(kNoLetter, "unchanged-group-format", "FORMAT", SetGroupFormat<Args::kUnchanged>,
             "for runs of common lines");
}

void AddComparison(Spec<Args>& spec) {
  spec.Flag('i', "ignore-case", &Args::ignores_case, "ignore the case of ASCII letters")
      .Flag('E', "ignore-tab-expansion", &Args::ignores_tab_expansion, "take tabs as spaces")
      .Flag('Z', "ignore-trailing-space", &Args::ignores_trailing_space,
            "ignore white space at the end of a line")
      .Flag('b', "ignore-space-change", &Args::ignores_space_change,
            "ignore the amount of white space")
      .Flag('w', "ignore-all-space", &Args::ignores_all_space, "ignore white space altogether")
      .Flag('B', "ignore-blank-lines", &Args::ignores_blank_lines, "ignore edits of empty lines")
      .Value('I', "ignore-matching-lines", "RE", &Args::ignored_patterns,
             "ignore edits whose lines all match")
      .Flag(kNoLetter, "strip-trailing-cr", &Args::strips_cr, "read CRLF as LF")
      .Flag('a', "text", &Args::as_text, "compare binary files by line too")
      .Implied(kNoLetter, "binary", "read the bytes as they are, as always")
      .Flag('d', "minimal", &Args::minimal, "find the fewest edits, however long it takes")
      .Value(
          kNoLetter, "horizon-lines", "NUM",
          [](Args& a, Text n) { a.horizon = ParseAmount(n, "horizon length", 0); },
          "let edits move NUM lines into the common start and end")
      .Implied('H', "speed-large-files", "cut a long search short, as always without -d");
}

void AddDirectories(Spec<Args>& spec) {
  spec.Flag('r', "recursive", &Args::recursive, "descend into subdirectories")
      .Flag(kNoLetter, "no-dereference", &Args::follows_links, false, "compare links as links")
      .Flag('N', "new-file", &Args::absent_is_empty, "take an absent file as empty")
      .Flag('P', "unidirectional-new-file", &Args::absent_first_is_empty, "-N for the first only")
      .Flag(kNoLetter, "ignore-file-name-case", &Args::ignores_name_case,
            "pair names that differ in case")
      .Flag(kNoLetter, "no-ignore-file-name-case", &Args::ignores_name_case, false,
            "pair only equal names (the default)")
      .Value('x', "exclude", "GLOB", &Args::excludes, "skip entries whose name matches")
      .Value('X', "exclude-from", "FILE", &Args::exclude_files, "-x for each line of FILE")
      .As(Role::kRead)
      .Value('S', "starting-file", "NAME", &Args::starting_file, "skip entries that sort earlier")
      .Value(kNoLetter, "from-file", "FILE", &Args::from_file, "compare FILE with each operand")
      .As(Role::kRead)
      .Value(kNoLetter, "to-file", "FILE", &Args::to_file, "compare each operand with FILE")
      .As(Role::kRead);
}

}  // namespace

Style DiffArgs::style() const {
  return chosen_style.value_or(shows_c_functions ? Style::kContext : Style::kNormal);
}

std::size_t DiffArgs::context() const {
  return style() == Style::kContext || style() == Style::kUnified ? chosen_context.value_or(3) : 0;
}

Command Diff() {
  Spec<Args> spec("diff", "[OPTION]... FILE1 FILE2", "Compare files or directories line by line.");
  AddStyles(spec);
  AddComparison(spec);
  AddDirectories(spec);
  AddFormats(spec);
  return spec
      .Details(
          "The status is 0 if nothing differs, 1 if something does, and 2 after an error.\n"
          "In a line's FORMAT, %L is the line, %l the line without its newline, and %dn its\n"
          "number. In a group's, %<, %> and %= are the old, new and common lines; %df, %dl and\n"
          "%dn are the first, the last and the count of the old ones, and capitals stand for\n"
          "the new ones; %(A=B?THEN:ELSE) chooses.")
      .Operands([](Args& a, Text word) { a.operands.push_back(word); }, Role::kRead)
      .FailsWith(2)
      .Runs(RunDiff);
}

}  // namespace shunt::commands
