#include "toolkit/spec.h"

#include "commands/grep/rg/args.h"
#include "commands/grep/rg/types.h"
#include "commands/text/encodings.h"
#include "toolkit/escapes.h"
#include "toolkit/numbers.h"

namespace shunt::commands {
namespace {

using namespace rg;
using Text = std::string_view;
using Words = std::vector<std::string>;

template <auto kMember>
void SetNumber(Args& args, Text text) {
  args.*kMember = ParseCountOrDie(text, "invalid number");
}

template <auto kMember>
void SetContext(Args& args, Text text) {
  SetNumber<kMember>(args, text);
  args.passes_all = false;
}

void PassAll(Args& args) {
  args.before = args.after = args.around = std::nullopt;
  args.passes_all = true;
}

template <bool kIsLine>
void MatchWhole(Args& args) {
  args.whole_line = kIsLine;
  args.whole_words = !kIsLine;
}

template <bool kIgnoreCase>
void AddGlob(Args& args, Text glob) {
  const bool excludes = glob.starts_with('!');
  args.globs.push_back({std::string(glob.substr(excludes ? 1 : 0)), excludes, kIgnoreCase});
}

template <bool kExcludes>
void AddType(Args& args, Text name) {
  args.types.push_back({std::string(name), kExcludes});
}

template <bool kReversed>
void SetOrder(Args& args, Text key) {
  if (key != "path" && key != "none" && key != "modified" && key != "accessed") {
    Die("cannot sort by '{}': the keys are path, modified, accessed and none", key);
  }
  args.order = key == "modified"   ? Order::kModified
               : key == "accessed" ? Order::kAccessed
                                   : Order::kPath;
  args.reversed = kReversed && key != "none";
}

// Output never goes to a terminal.
void SetColor(Args& args, Text when) {
  args.color = when == "always" || when == "ansi";
  if (!args.color && when != "never" && when != "auto") Die("invalid value '{}' for --color", when);
}

void SetEncoding(Args& args, Text name) {
  const std::optional<std::string> known =
      name == "auto" || name == "none" ? std::string(name) : FindEncoding(name);
  if (!known) Die("unknown encoding: {}", name);
  // ripgrep has the web's meanings.
  const bool is_western = known == "LATIN1" || known == "ISO-8859-1" || known->ends_with("ASCII");
  args.encoding = is_western ? "CP1252" : *known;
}

void SetEngine(Args& args, Text name) {
  args.perl = name == "pcre2";
  args.chooses_engine = name == "auto";
  if (!args.perl && !args.chooses_engine && name != "default")
    Die("unrecognized regex engine '{}'", name);
}

template <std::string Args::* kMember>
void SetSeparator(Args& args, Text text) {
  args.*kMember = DecodeEscapes(text, {Dialect::kBash, EscapeRules::Place::kFormat}).bytes;
}

void HeedNoIgnoreFiles(Args& args) { args.heeds_git = args.heeds_dot_files = false; }

void Unrestrict(Args& args) {
  HeedNoIgnoreFiles(args);
  args.hidden |= ++args.unrestricted >= 2;
  args.binary |= args.unrestricted >= 3;
}

void Inspect(const Args& args, Usage& usage) {
  usage.reads.insert(usage.reads.end(), args.roots().begin(), args.roots().end());
  if (args.roots().empty() && !args.lists_types) usage.reads.emplace_back(".");
}

void AddMatchingOptions(Spec<Args>& spec) {
  spec.Value<Words>('e', "regexp", "PATTERN", &Args::texts, "search for PATTERN")
      .Value<Words>('f', "file", "FILE", &Args::files, "take patterns from FILE")
      .As(Role::kRead)
      .Flag('F', "fixed-strings", &Args::fixed, "patterns are plain strings")
      .Flag('P', "pcre2", &Args::perl, "allow look-around and back-references")
      .Flag('i', "ignore-case", &Args::letter_case, Case::kIgnored, "ignore the case of letters")
      .Flag('s', "case-sensitive", &Args::letter_case, Case::kSensitive, "heed the case of letters")
      .Flag('S', "smart-case", &Args::letter_case, Case::kSmart, "-i, unless there is a capital")
      .Flag('w', "word-regexp", MatchWhole<false>, "match only whole words")
      .Flag('x', "line-regexp", MatchWhole<true>, "match only whole lines")
      .Flag('v', "invert-match", &Args::invert, "select the lines that do not match")
      .Flag('U', "multiline", &Args::multiline, "let a match span lines")
      .Flag(kNoLetter, "multiline-dotall", &Args::dot_matches_newline, "with -U, . matches newline")
      .Flag('a', "text", &Args::text, "treat binary files as text")
      .Flag(kNoLetter, "binary", &Args::binary, "report matches in binary files")
      .Value(kNoLetter, "engine", "NAME", SetEngine,
             "default, pcre2 for -P, or auto for -P if needed")
      .Flag(kNoLetter, "auto-hybrid-regex", &Args::chooses_engine, "the same as --engine auto")
      .Flag(kNoLetter, "no-unicode", &Args::ascii, "each byte is a character")
      .Also("no-pcre2-unicode")
      .Flag(kNoLetter, "crlf", &Args::crlf, "a carriage return is part of a line's end")
      .Value('E', "encoding", "NAME", SetEncoding,
             "read files as NAME; none leaves a byte-order mark")
      .Flag('z', "search-zip", &Args::unzips, "search inside compressed files")
      .Flag(kNoLetter, "stop-on-nonmatch", &Args::stops_at_mismatch,
            "leave a file after its first run of matches")
      .Value('m', "max-count", "NUM", SetNumber<&Args::most_selected>,
             "leave a file after NUM lines");
}

void AddReportOptions(Spec<Args>& spec) {
  using enum Report;
  spec.Flag('c', "count", &Args::report, kCount, "count the selected lines of each file")
      .Flag(kNoLetter, "count-matches", &Args::report, kCountMatches, "count the matches")
      .Flag(kNoLetter, "include-zero", &Args::includes_zero, "print counts of 0 too")
      .Flag('l', "files-with-matches", &Args::report, kMatching, "name the files that match")
      .Flag(kNoLetter, "files-without-match", &Args::report, kOthers, "name the other files")
      .Flag(kNoLetter, "json", &Args::report, kJson, "print JSON Lines")
      .Flag(kNoLetter, "files", &Args::lists_files, "name the files that would be searched")
      .Flag(kNoLetter, "type-list", &Args::lists_types, "list the file types")
      .Flag(kNoLetter, "stats", &Args::stats, "end with counts and times")
      .Flag('q', "quiet", &Args::quiet, "print nothing, and stop at the first match")
      .Flag(kNoLetter, "no-messages", &Args::silent, "do not report files that cannot be read")
      .Value('A', "after-context", "NUM", SetContext<&Args::after>, "add NUM lines after each")
      .Value('B', "before-context", "NUM", SetContext<&Args::before>, "add NUM lines before each")
      .Value('C', "context", "NUM", SetContext<&Args::around>, "both -A and -B")
      .Flag(kNoLetter, "passthru", PassAll, "print every other line as context")
      .Also("passthrough")
      .Value(kNoLetter, "context-separator", "SEP", &Args::context_separator,
             "put SEP between groups")
      .Flag(
          kNoLetter, "no-context-separator", [](Args& a) { a.context_separator.reset(); },
          "put nothing between groups");
}

void AddLayoutOptions(Spec<Args>& spec) {
  spec.Flag(
          'n', "line-number", [](Args& a) { a.line_numbers = true; }, "print line numbers")
      .Flag(
          'N', "no-line-number", [](Args& a) { a.line_numbers = false; }, "omit line numbers")
      .Flag(
          'H', "with-filename", [](Args& a) { a.names = true; }, "always print file names")
      .Flag(
          'I', "no-filename", [](Args& a) { a.names = false; }, "never print file names")
      .Flag(kNoLetter, "heading", &Args::heading, "print a file's name above its lines")
      .Flag(kNoLetter, "no-heading", &Args::heading, false, "print it before each line")
      .Flag(kNoLetter, "column", &Args::column, "print line and column numbers")
      .Flag(
          kNoLetter, "vimgrep", [](Args& a) { a.column = a.line_per_match = true; },
          "print the line for each match, with its place")
      .Flag('b', "byte-offset", &Args::byte_offsets, "print byte offsets")
      .Flag('o', "only-matching", &Args::only_matching, "print only the parts that match")
      .Value('r', "replace", "TEXT", &Args::replacement, "print TEXT for a match; $1 is a group")
      .Value(kNoLetter, "field-match-separator", "SEP", SetSeparator<&Args::match_mark>,
             "put SEP in place of :")
      .Value(kNoLetter, "field-context-separator", "SEP", SetSeparator<&Args::context_mark>,
             "put SEP in place of -")
      .Value(kNoLetter, "path-separator", "BYTE", SetSeparator<&Args::path_separator>,
             "put BYTE in place of /")
      .Flag('0', "null", &Args::null_after_name, "put NUL after file names")
      .Value('M', "max-columns", "NUM", SetNumber<&Args::most_columns>, "omit lines over NUM bytes")
      .Flag(kNoLetter, "max-columns-preview", &Args::previews, "print the start of such lines")
      .Flag(kNoLetter, "trim", &Args::trims, "omit the blanks that start a line")
      .Flag(kNoLetter, "line-buffered", &Args::line_buffered, "pass on each line at once")
      .Value(kNoLetter, "color", "WHEN", SetColor, "mark matches: always, never or auto")
      .Flag(
          'p', "pretty", [](Args& a) { a.line_numbers = a.color = a.heading = true; },
          "the same as --color always --heading -n");
}

void AddFileOptions(Spec<Args>& spec) {
  spec.Value('g', "glob", "GLOB", AddGlob<false>, "search files that match; with '!', skip them")
      .Value(kNoLetter, "iglob", "GLOB", AddGlob<true>, "as -g, in any case")
      .Flag(kNoLetter, "glob-case-insensitive", &Args::globs_ignore_case, "treat -g as --iglob")
      .Value('t', "type", "TYPE", AddType<false>, "search only files of TYPE")
      .Value('T', "type-not", "TYPE", AddType<true>, "skip files of TYPE")
      .Value(kNoLetter, "type-add", "TYPE:GLOB", &Args::added_types, "add GLOB to TYPE")
      .Value(
          kNoLetter, "type-clear", "TYPE",
          [](Args& a, Text name) { a.added_types.push_back(kClearsType + std::string(name)); },
          "forget the globs of TYPE")
      .Flag('.', "hidden", &Args::hidden, "search hidden files and directories")
      .Flag(kNoLetter, "no-hidden", &Args::hidden, false, "skip them")
      .Flag(kNoLetter, "no-ignore", HeedNoIgnoreFiles, "heed no ignore files")
      .Flag(kNoLetter, "no-ignore-dot", &Args::heeds_dot_files, false, "not .ignore or .rgignore")
      .Flag(kNoLetter, "no-ignore-vcs", &Args::heeds_git, false, "not .gitignore")
      .Flag(kNoLetter, "no-ignore-parent", &Args::heeds_parents, false, "not those above PATH")
      .Flag(kNoLetter, "no-ignore-exclude", &Args::heeds_exclude, false, "not .git/info/exclude")
      .Flag(kNoLetter, "no-ignore-files", &Args::heeds_named_files, false,
            "not those of --ignore-file")
      .Flag(kNoLetter, "one-file-system", &Args::one_file_system, "stay on the mount of each PATH")
      .Flag(kNoLetter, "no-require-git", &Args::requires_git, false, "heed .gitignore anywhere")
      .Value(kNoLetter, "ignore-file", "FILE", &Args::ignore_files, "heed FILE too")
      .As(Role::kRead)
      .Flag('u', "unrestricted", Unrestrict, "--no-ignore; twice, --hidden too; thrice, --binary")
      .Flag('L', "follow", &Args::follow_links, "follow symbolic links")
      .Value('d', "max-depth", "NUM", SetNumber<&Args::most_depth>, "descend at most NUM levels")
      .Also("maxdepth")
      .Value(
          kNoLetter, "max-filesize", "SIZE",
          [](Args& a, Text size) { a.most_size = ParseCountOrDie(size, "invalid size", "KMG"); },
          "skip files larger than SIZE")
      .Value(kNoLetter, "sort", "KEY", SetOrder<false>, "order files by path, modified or accessed")
      .Value(kNoLetter, "sortr", "KEY", SetOrder<true>, "the same, in reverse")
      .Implied(kNoLetter, "sort-files", "order files by path, as always")
      .Value(
          'j', "threads", "NUM",
          [](Args&, Text count) { ParseCountOrDie(count, "invalid number"); },
          "use at most NUM threads; it uses one")
      .Implied(kNoLetter, "no-config", "read no configuration file, as always")
      .Implied(kNoLetter, "no-ignore-global", "read no global ignore file, as always")
      .Implied(kNoLetter, "no-ignore-messages", "say nothing of a wrong ignore file, as always")
      .Implied(kNoLetter, "mmap", "has no effect")
      .Also("no-mmap")
      .Value(
          kNoLetter, "dfa-size-limit", "SIZE",
          [](Args&, Text size) { ParseCountOrDie(size, "invalid size", "KMG"); }, "has no effect")
      .Also("regex-size-limit");
}

// Scripts put these after options that they do not control.
void AddOpposites(Spec<Args>& spec) {
  constexpr Text kHelp = "undo its opposite";
  for (const auto& [name, member] : std::initializer_list<std::pair<Text, bool Args::*>>{
           {"no-binary", &Args::binary},
           {"no-byte-offset", &Args::byte_offsets},
           {"no-column", &Args::column},
           {"no-crlf", &Args::crlf},
           {"no-fixed-strings", &Args::fixed},
           {"no-follow", &Args::follow_links},
           {"no-glob-case-insensitive", &Args::globs_ignore_case},
           {"no-include-zero", &Args::includes_zero},
           {"no-invert-match", &Args::invert},
           {"no-line-buffered", &Args::line_buffered},
           {"block-buffered", &Args::line_buffered},
           {"no-max-columns-preview", &Args::previews},
           {"no-multiline", &Args::multiline},
           {"no-multiline-dotall", &Args::dot_matches_newline},
           {"no-one-file-system", &Args::one_file_system},
           {"no-pcre2", &Args::perl},
           {"no-search-zip", &Args::unzips},
           {"no-stats", &Args::stats},
           {"no-text", &Args::text},
           {"no-trim", &Args::trims},
           {"messages", &Args::silent},
           {"unicode", &Args::ascii}})
    spec.Flag(kNoLetter, name, member, false, kHelp);
  for (const auto& [name, member] : std::initializer_list<std::pair<Text, bool Args::*>>{
           {"ignore-dot", &Args::heeds_dot_files},
           {"ignore-exclude", &Args::heeds_exclude},
           {"ignore-files", &Args::heeds_named_files},
           {"ignore-parent", &Args::heeds_parents},
           {"ignore-vcs", &Args::heeds_git},
           {"require-git", &Args::requires_git}})
    spec.Flag(kNoLetter, name, member, kHelp);
  spec.Flag(
          kNoLetter, "ignore", [](Args& a) { a.heeds_git = a.heeds_dot_files = true; }, kHelp)
      .Flag(
          kNoLetter, "no-encoding", [](Args& a) { a.encoding = "auto"; }, kHelp)
      .Flag(
          kNoLetter, "no-json",
          [](Args& a) {
            if (a.report == Report::kJson) a.report = Report::kLines;
          },
          kHelp);
}

}  // namespace

Command Rg() {
  Spec<Args> spec("rg", "[OPTION]... PATTERN [PATH]...",
                  "Search files and directories, as ripgrep does.");
  spec.TakesNoAbbreviations();
  AddMatchingOptions(spec);
  AddReportOptions(spec);
  AddLayoutOptions(spec);
  AddFileOptions(spec);
  AddOpposites(spec);
  return spec.Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .FailsWith(2)
      .Details(
          "With no PATH it searches standard input if that is a pipe or a file, and else the\n"
          "current directory. It skips hidden and binary files, and what ignore files name.")
      .Runs(Run);
}

}  // namespace shunt::commands
