#include "commands/files/ls/listing.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using ls::Args;
using ls::Dereference;
using ls::Format;
using ls::Hidden;
using ls::Indicators;
using ls::Order;
using Text = std::string_view;

// Output never goes to a terminal, so "auto" means no.
bool IsWanted(Text option, std::optional<Text> when) {
  return Choose<int>(option, when.value_or("always"),
                     {{"always", 1},
                      {"yes", 1},
                      {"force", 1},
                      {"never", 0},
                      {"no", 0},
                      {"none", 0},
                      {"auto", 2},
                      {"tty", 2},
                      {"if-tty", 2}}) == 1;
}

void SetFormat(Args& args, Text word) {
  using enum Format;
  args.format = Choose<Format>("--format", word,
                               {{"verbose", kLong},
                                {"long", kLong},
                                {"commas", kCommas},
                                {"horizontal", kAcross},
                                {"across", kAcross},
                                {"vertical", kColumns},
                                {"single-column", kLines}});
}

void SetOrder(Args& args, Text word) {
  using enum Order;
  args.order = Choose<Order>("--sort", word,
                             {{"none", kNone},
                              {"time", kTime},
                              {"size", kSize},
                              {"extension", kExtension},
                              {"version", kVersion},
                              {"width", kWidth}});
}

void SetIndicators(Args& args, Text word) {
  using enum Indicators;
  args.indicators = Choose<Indicators>(
      "--indicator-style", word,
      {{"none", kNone}, {"slash", kSlash}, {"file-type", kFileType}, {"classify", kClassify}});
}

void Classify(Args& args, std::optional<Text> when) {
  if (IsWanted("--classify", when)) args.indicators = Indicators::kClassify;
}

void OnePerLine(Args& args) {
  if (args.format != Format::kLong) args.format = Format::kLines;
}

void ListRaw(Args& args) {
  args.hidden = Hidden::kAll;
  args.order = Order::kNone;
  args.blocks = args.color = false;
  if (args.format == Format::kLong) args.format = Format::kLines;
}

void EndWithZero(Args& args) {
  OnePerLine(args);
  args.line_end = '\0';
  args.quoting = QuotingStyle::kLiteral;
  args.hide_controls = args.color = false;
}

void ShowFullTime(Args& args) {
  args.format = Format::kLong;
  args.time_style = "full-iso";
}

Pattern NamePattern(Text text) { return Pattern(text, {.leading_period = true}); }

void IgnoreBackups(Args& args) {
  args.ignored.insert(args.ignored.end(), {NamePattern("*~"), NamePattern(".*~")});
}

template <auto Member, auto Value>
void Set(Args& args) {
  args.*Member = Value;
}

template <auto Member, bool Value>
void SetWithLong(Args& args) {
  args.*Member = Value;
  args.format = Format::kLong;
}

void DeclareSelection(Spec<Args>& spec) {
  spec.Flag('a', "all", &Args::hidden, Hidden::kAll, "include names that start with a dot")
      .Flag('A', "almost-all", &Args::hidden, Hidden::kAllButDots, "as -a, without . and ..")
      .Flag('B', "ignore-backups", IgnoreBackups, "omit names that end in ~")
      .Value(
          'I', "ignore", "PATTERN",
          [](Args& args, Text text) { args.ignored.push_back(NamePattern(text)); },
          "omit names that match")
      .Value(
          kNoLetter, "hide", "PATTERN",
          [](Args& args, Text text) { args.ignored_unless_all.push_back(NamePattern(text)); },
          "as -I, unless there is -a or -A")
      .Flag('d', "directory", &Args::directories_themselves, "list directories, not their entries")
      .Flag('R', "recursive", &Args::recursive, "also list the directories within")
      .Flag('L', "dereference", Set<&Args::dereference, Dereference::kAlways>,
            "describe what symbolic links lead to")
      .Flag('H', "dereference-command-line", Set<&Args::dereference, Dereference::kOperands>,
            "as -L, for each FILE only")
      .Flag(kNoLetter, "dereference-command-line-symlink-to-dir",
            Set<&Args::dereference, Dereference::kOperandsToDirectories>,
            "as -H, for links to directories only");
}

void DeclareOrder(Spec<Args>& spec) {
  spec.Value(kNoLetter, "sort", "WORD", SetOrder, "none, time, size, extension, version or width")
      .Flag('t', kNoName, Set<&Args::order, Order::kTime>, "sort by time, newest first")
      .Flag('S', kNoName, Set<&Args::order, Order::kSize>, "sort by size, largest first")
      .Flag('X', kNoName, Set<&Args::order, Order::kExtension>, "sort by extension")
      .Flag('v', kNoName, Set<&Args::order, Order::kVersion>, "sort numbers within names by value")
      .Flag('U', kNoName, Set<&Args::order, Order::kNone>, "do not sort")
      .Flag('f', kNoName, ListRaw, "as -aU, and cancel -l and -s")
      .Flag('r', "reverse", &Args::reverse, "reverse the order")
      .Flag(kNoLetter, "group-directories-first", &Args::directories_first, "put directories first")
      .Value(
          kNoLetter, "time", "WORD",
          [](Args& args, Text word) { args.time = ParseTimeField(word); },
          "use atime, ctime or mtime")
      .Flag('c', kNoName, &Args::time, TimeField::kChanged, "as --time=ctime")
      .Flag('u', kNoName, &Args::time, TimeField::kAccessed, "as --time=atime");
}

void DeclareLayout(Spec<Args>& spec) {
  spec.Flag('l', kNoName, &Args::format, Format::kLong, "show mode, links, owner, size and time")
      .Flag('1', kNoName, OnePerLine, "one name a line (the default)")
      .Flag('C', kNoName, &Args::format, Format::kColumns, "in columns")
      .Flag('x', kNoName, &Args::format, Format::kAcross, "in columns, filled across")
      .Flag('m', kNoName, &Args::format, Format::kCommas, "with commas between")
      .Value(kNoLetter, "format", "WORD", SetFormat,
             "long, single-column, vertical, across or commas")
      .Value(
          'w', "width", "COLS",
          [](Args& args, Text text) { args.width = ParseCountOrDie(text, "invalid line width"); },
          "the width of a line; 0 for no limit")
      .Value(
          'T', "tabsize", "COLS",
          [](Args& args, Text text) { args.tab_size = ParseCountOrDie(text, "invalid tab size"); },
          "the distance between tab stops")
      .Flag(kNoLetter, "zero", EndWithZero, "end each line with a NUL byte");
}

void DeclareFields(Spec<Args>& spec) {
  spec.Flag('g', kNoName, SetWithLong<&Args::owner, false>, "as -l, without the owner")
      .Flag('o', kNoName, SetWithLong<&Args::group, false>, "as -l, without the group")
      .Flag('n', "numeric-uid-gid", SetWithLong<&Args::numeric_ids, true>,
            "as -l, with numeric IDs")
      .Flag('G', "no-group", &Args::group, false, "omit the group")
      .Flag(kNoLetter, "author", &Args::author, "add the author")
      .Flag('i', "inode", &Args::inodes, "add the inode number")
      .Flag('s', "size", &Args::blocks, "add the space used")
      .Flag(
          'h', "human-readable", [](Args& args) { args.sizes = SizeFormat::Human(); },
          "show sizes as 4.0K or 12M")
      .Flag(
          kNoLetter, "si", [](Args& args) { args.sizes = SizeFormat::Si(); },
          "as -h, in powers of 1000")
      .Flag('k', "kibibytes", &Args::kibibytes, "count the space used in units of 1024 bytes")
      .Value(
          kNoLetter, "block-size", "SIZE",
          [](Args& args, Text text) { args.sizes = SizeFormat::ParseOrDie(text, "--block-size"); },
          "show sizes in this unit")
      .Value(kNoLetter, "time-style", "STYLE", &Args::time_style,
             "full-iso, long-iso, iso, locale or +FORMAT")
      .Flag(kNoLetter, "full-time", ShowFullTime, "as -l --time-style=full-iso");
}

void DeclareNames(Spec<Args>& spec) {
  spec.Flag('F', kNoName, &Args::indicators, Indicators::kClassify, "mark types with * / = @ or |")
      .OptionalValue(kNoLetter, "classify", "WHEN", Classify, "as -F: always, auto or never")
      .Flag(kNoLetter, "file-type", &Args::indicators, Indicators::kFileType, "as -F, without *")
      .Flag('p', kNoName, &Args::indicators, Indicators::kSlash, "mark directories with /")
      .Value(kNoLetter, "indicator-style", "WORD", SetIndicators,
             "none, slash, file-type or classify")
      .OptionalValue(
          kNoLetter, "color", "WHEN",
          [](Args& args, std::optional<Text> when) { args.color = IsWanted("--color", when); },
          "colour names by LS_COLORS: always, auto or never")
      .Flag('b', "escape", Set<&Args::quoting, QuotingStyle::kEscape>, "use C's escapes in names")
      .Flag('N', "literal", Set<&Args::quoting, QuotingStyle::kLiteral>, "show names as they are")
      .Flag('Q', "quote-name", Set<&Args::quoting, QuotingStyle::kC>, "put names in double quotes")
      .Value(
          kNoLetter, "quoting-style", "WORD",
          [](Args& args, Text word) { args.quoting = ParseQuotingStyle(word); },
          "literal, shell, shell-always, shell-escape, c, escape or locale")
      .Flag('q', "hide-control-chars", &Args::hide_controls, "show control characters as ?")
      .Flag(kNoLetter, "show-control-chars", &Args::hide_controls, false, "do not (the default)");
}

}  // namespace

Command Ls() {
  Spec<Args> spec("ls", "[OPTION]... [FILE]...", "List each FILE, or the current directory.");
  DeclareSelection(spec);
  DeclareOrder(spec);
  DeclareLayout(spec);
  DeclareFields(spec);
  DeclareNames(spec);
  return spec.Operands(&Args::paths, Role::kRead)
      .Inspect([](const Args& args, Usage& usage) {
        if (args.paths.empty()) usage.reads.emplace_back(".");
      })
      .FailsWith(2)
      .Runs(ls::Run);
}

}  // namespace shunt::commands
