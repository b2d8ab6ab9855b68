#include "base/text/text.h"
#include "commands/grep/grep_args.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using namespace grep;
using Text = std::string_view;
using Words = std::vector<std::string>;

template <RegexSyntax kSyntax>
void SetSyntax(Args& args) {
  if (args.syntax.value_or(kSyntax) != kSyntax) Die("conflicting matchers specified");
  args.syntax = kSyntax;
}

template <NameRule::Kind kKind>
void AddRule(Args& args, Text text) {
  args.name_rules.push_back({kKind, std::string(text)});
}

std::optional<std::uint64_t> ParseLimit(Text text) {
  const auto count = ParseCount(text);
  if (!count && count.error() != NumberError::kTooLarge) return std::nullopt;
  return count.value_or(UINT64_MAX);
}

template <std::optional<std::uint64_t> Args::* kMember>
void SetContext(Args& args, Text text) {
  args.*kMember = ParseLimit(text);
  if (!(args.*kMember)) Die("{}: invalid context length argument", text);
}

void SetMostSelected(Args& args, Text text) {
  const bool negative = text.starts_with('-');
  const std::optional<std::uint64_t> count = ParseLimit(text.substr(negative ? 1 : 0));
  if (!count) Die("invalid max count");
  args.most_selected = negative && *count != 0 ? UINT64_MAX : *count;
}

void SetBinary(Args& args, Text type) {
  if (type != "binary" && type != "text" && type != "without-match")
    Die("unknown binary-files type");
  args.binary = type == "text" ? Binary::kText : type == "binary" ? Binary::kReport : Binary::kSkip;
}

void SetDirectories(Args& args, Text action) {
  if (action == "read") {
    args.directories = Directories::kRead;
  } else if (action == "recurse") {
    args.directories = Directories::kRecurse;
  } else if (action == "skip") {
    args.directories = Directories::kSkip;
  } else {
    throw CommandError{fmt::format("invalid argument {} for ‘--directories’\nValid arguments are:\n"
                                   "  - ‘read’\n  - ‘recurse’\n  - ‘skip’",
                                   QuoteValue(action)),
                       1, true};
  }
}

void SetDevices(Args& args, Text action) {
  if (action != "read" && action != "skip") Die("unknown devices method");
  args.devices = action == "read" ? Devices::kRead : Devices::kSkip;
}

// Output never goes to a terminal.
void SetColor(Args& args, std::optional<Text> given) {
  const Text when = given.value_or("auto");
  const auto is = [&](auto... words) { return ((when == words) || ...); };
  args.color = is("always", "yes", "force");
  if (!args.color && !is("never", "no", "none", "auto", "tty", "if-tty")) {
    DieWithUsage("invalid argument {} for ‘--color’", QuoteValue(when));
  }
}

void Inspect(const Args& args, Usage& usage) {
  usage.reads.insert(usage.reads.end(), args.paths().begin(), args.paths().end());
  if (args.paths().empty() && args.directories == Directories::kRecurse)
    usage.reads.emplace_back(".");
}

void AddMatchingOptions(Spec<Args>& spec) {
  using enum RegexSyntax;
  spec.Flag('E', "extended-regexp", SetSyntax<kGrepExtended>, "PATTERNS are extended expressions")
      .Flag('F', "fixed-strings", SetSyntax<kFixed>, "PATTERNS are plain strings")
      .Flag('G', "basic-regexp", SetSyntax<kGrepBasic>, "PATTERNS are basic expressions")
      .Flag('P', "perl-regexp", SetSyntax<kPerl>, "PATTERNS are Perl expressions")
      .Value<Words>('e', "regexp", "PATTERNS", &Args::texts, "search for PATTERNS")
      .Value<Words>('f', "file", "FILE", &Args::files, "take PATTERNS from FILE")
      .As(Role::kRead)
      .Flag('i', "ignore-case", &Args::ignore_case, "ignore the case of letters")
      .Also('y')
      .Flag(kNoLetter, "no-ignore-case", &Args::ignore_case, false, "heed the case of letters")
      .Flag('w', "word-regexp", &Args::whole_words, "match only whole words")
      .Flag('x', "line-regexp", &Args::whole_line, "match only whole lines")
      .Flag('v', "invert-match", &Args::invert, "select the lines that do not match")
      .Flag('z', "null-data", &Args::delimiter, '\0', "lines end with NUL")
      .Value('m', "max-count", "NUM", SetMostSelected, "leave a file after NUM selected lines");
}

void AddOutputOptions(Spec<Args>& spec) {
  spec.Flag('b', "byte-offset", &Args::byte_offsets, "print byte offsets")
      .Flag('n', "line-number", &Args::line_numbers, "print line numbers")
      .Flag(kNoLetter, "line-buffered", &Args::line_buffered, "pass on each line at once")
      .Flag('H', "with-filename", &Args::names, Names::kAlways, "always print file names")
      .Flag('h', "no-filename", &Args::names, Names::kNever, "never print file names")
      .Value(kNoLetter, "label", "LABEL", &Args::label, "call standard input LABEL")
      .Flag('o', "only-matching", &Args::only_matching, "print only the parts that match")
      .Flag('q', "quiet", &Args::quiet, "print nothing, and stop at the first selected line")
      .Also("silent")
      .Flag('s', "no-messages", &Args::silent, "do not report files that cannot be read")
      .Flag('L', "files-without-match", &Args::listing, Listing::kOthers,
            "name the files with no selected line")
      .Flag('l', "files-with-matches", &Args::listing, Listing::kMatching,
            "name the files with a selected line")
      .Flag('c', "count", &Args::count, "count the selected lines of each file")
      .Flag('T', "initial-tab", &Args::initial_tab, "start the text at a tab stop")
      .Flag('Z', "null", &Args::null_after_name, "put NUL after file names")
      .Value('B', "before-context", "NUM", SetContext<&Args::before>, "add NUM lines before each")
      .Value('A', "after-context", "NUM", SetContext<&Args::after>, "add NUM lines after each")
      .Value('C', "context", "NUM", SetContext<&Args::context>, "add NUM lines on both sides")
      .AlsoAsDashNumber()
      .Value(kNoLetter, "group-separator", "SEP", &Args::group_separator, "put SEP between groups")
      .Flag(
          kNoLetter, "no-group-separator", [](Args& a) { a.group_separator.reset(); },
          "put nothing between groups")
      .OptionalValue(kNoLetter, "color", "WHEN", SetColor, "mark matches: always, never or auto")
      .Also("colour");
}

void AddFileOptions(Spec<Args>& spec) {
  using enum NameRule::Kind;
  spec.Value(kNoLetter, "binary-files", "TYPE", SetBinary, "binary, text or without-match")
      .Flag('a', "text", &Args::binary, Binary::kText, "treat binary files as text")
      .Flag('I', kNoName, &Args::binary, Binary::kSkip, "skip binary files")
      .Implied('U', "binary", "keep carriage returns, as always")
      .Value('d', "directories", "ACTION", SetDirectories, "read, recurse or skip")
      .Value('D', "devices", "ACTION", SetDevices, "read or skip")
      .Flag('r', "recursive", &Args::directories, Directories::kRecurse, "search directories")
      .Flag(
          'R', "dereference-recursive",
          [](Args& a) {
            a.directories = Directories::kRecurse;
            a.follow_links = true;
          },
          "as -r, and follow every symbolic link")
      .Value(kNoLetter, "include", "GLOB", AddRule<kInclude>, "search only files that match GLOB")
      .Value(kNoLetter, "exclude", "GLOB", AddRule<kExclude>, "skip files that match GLOB")
      .Value(kNoLetter, "exclude-from", "FILE", AddRule<kExcludeFrom>, "take such globs from FILE")
      .As(Role::kRead)
      .Value(kNoLetter, "exclude-dir", "GLOB", AddRule<kExcludeDirectory>,
             "skip directories that match GLOB");
}

int RunDecompressing(Context& ctx, const Args& given) {
  if (given.directories != Directories::kRead || !given.name_rules.empty()) {
    Die("-d, -r, -R, --include and --exclude are not supported");
  }
  if (given.delimiter == '\0' || given.null_after_name) Die("-z and -Z are not supported");
  Args args = given;
  args.decompresses = true;
  return Run(ctx, args);
}

Command Make(Text name, Text summary, void (*rewrite)(std::vector<std::string>&),
             int (*run)(Context&, const Args&) = Run) {
  Spec<Args> spec(name, "[OPTION]... PATTERNS [FILE]...", summary);
  AddMatchingOptions(spec);
  AddOutputOptions(spec);
  AddFileOptions(spec);
  return spec.Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .Rewrite(rewrite)
      .FailsWith(2)
      .Details("The status is 0 if a line was selected, 1 if none was, and 2 after an error.")
      .Runs(run);
}

}  // namespace

Command Grep() { return Make("grep", "Print the lines that match PATTERNS.", nullptr); }

Command Egrep() {
  return Make("egrep", "The same as grep -E.",
              [](auto& words) { words.insert(words.begin(), "-E"); });
}

Command Fgrep() {
  return Make("fgrep", "The same as grep -F.",
              [](auto& words) { words.insert(words.begin(), "-F"); });
}

Command Zgrep() {
  return Make("zgrep", "As grep, on files that may be compressed with gzip.", nullptr,
              RunDecompressing);
}

}  // namespace shunt::commands
