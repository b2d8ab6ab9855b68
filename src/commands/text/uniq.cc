#include <algorithm>

#include "base/text/lines.h"
#include "base/text/scan.h"
#include "base/text/text.h"
#include "toolkit/choice.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

// Where empty lines go among the groups.
enum Gaps : std::uint8_t { kBetween = 1, kBeforeFirst = 2, kAfterLast = 4 };

struct Args {
  bool count = false;
  bool repeated_only = false;
  bool unique_only = false;
  bool all_repeated = false;
  bool group = false;
  bool ignore_case = false;
  int gaps = 0;
  char delimiter = '\n';
  std::size_t skip_fields = 0;
  std::size_t skip_bytes = 0;
  std::size_t check_bytes = SIZE_MAX;
  std::vector<std::string> files;
};

std::size_t ParseAmount(std::string_view text, std::string_view what) {
  const auto amount = ParseCount(text);
  if (!amount && amount.error() != NumberError::kTooLarge)
    Die("{}: invalid number of {}", text, what);
  return amount.value_or(SIZE_MAX);
}

void SetAllRepeated(Args& args, std::optional<std::string_view> how) {
  args.all_repeated = args.repeated_only = true;
  args.gaps =
      Choose<int>("--all-repeated", how.value_or("none"),
                  {{"none", 0}, {"prepend", kBetween | kBeforeFirst}, {"separate", kBetween}});
}

void SetGroup(Args& args, std::optional<std::string_view> how) {
  args.group = true;
  args.gaps = kBetween | Choose<int>("--group", how.value_or("separate"),
                                     {{"prepend", kBeforeFirst},
                                      {"append", kAfterLast},
                                      {"separate", 0},
                                      {"both", kBeforeFirst | kAfterLast}});
}

class Filter {
 public:
  Filter(Output& out, const Args& args) : out_(out), args_(args) {}

  void Read(Reader& in) {
    for (std::string_view block; !(block = in.NextLines(args_.delimiter)).empty();) {
      ForEachLine(block, args_.delimiter, [this](std::string_view line) { Add(line); });
      // The block is about to go.
      if (held_.data() != kept_.data()) held_ = kept_ = held_;
    }
    EndGroup();
    if (has_groups_ && (args_.gaps & kAfterLast) != 0) out_.Put(args_.delimiter);
  }

 private:
  std::string_view KeyOf(std::string_view line) const {
    const auto is_gap = [](char c) { return IsBlank(c) || c == '\n'; };
    const auto* at = line.begin();
    for (std::size_t field = 0; field < args_.skip_fields && at != line.end(); ++field) {
      at = std::find_if(std::find_if_not(at, line.end(), is_gap), line.end(), is_gap);
    }
    line = {at, line.end()};
    return line.substr(std::min(args_.skip_bytes, line.size()), args_.check_bytes);
  }

  bool IsRepeat(std::string_view line) const {
    const std::string_view a = KeyOf(held_);
    const std::string_view b = KeyOf(line);
    return args_.ignore_case ? std::ranges::equal(a, b, {}, FoldAscii, FoldAscii) : a == b;
  }

  void Add(std::string_view line) {
    if (size_ == 0 || !IsRepeat(line)) {
      EndGroup();
      held_ = line;
      size_ = 0;
    } else if (args_.all_repeated) {
      if (size_ == 1) StartGroup();
      out_.WriteLine(std::exchange(held_, line), args_.delimiter);
    }
    if (++size_ == 1 && args_.group) StartGroup();
    if (PrintsAtOnce() && (size_ == 1 || args_.group)) out_.WriteLine(line, args_.delimiter);
  }

  bool PrintsAtOnce() const { return !args_.count && !args_.repeated_only && !args_.unique_only; }

  void StartGroup() {
    if ((args_.gaps & (std::exchange(has_groups_, true) ? kBetween : kBeforeFirst)) != 0)
      out_.Put(args_.delimiter);
  }

  void EndGroup() {
    if (size_ == 0 || PrintsAtOnce() || (size_ == 1 ? args_.repeated_only : args_.unique_only))
      return;
    if (args_.count) out_.Print("{:7} ", size_);
    out_.WriteLine(held_, args_.delimiter);
  }

  Output& out_;
  const Args& args_;
  std::string_view held_;  // The group's first line, or with -D its latest.
  std::string kept_;
  std::uint64_t size_ = 0;
  bool has_groups_ = false;
};

int Run(Context& ctx, const Args& args) {
  if (args.files.size() > 2) DieWithUsage("extra operand {}", QuoteValue(args.files[2]));
  if (args.group && (args.count || args.repeated_only || args.unique_only)) {
    DieWithUsage("--group is mutually exclusive with -c/-d/-D/-u");
  }
  if (args.count && args.all_repeated)
    DieWithUsage("printing all duplicated lines and repeat counts is meaningless");
  const auto filter = [&](Reader& in, std::string_view /*name*/) {
    if (args.files.size() < 2 || args.files[1] == "-") return Filter(ctx.out, args).Read(in);
    const Expected<StreamPtr> file = ctx.files.Open(args.files[1], kOpenWrite);
    if (!file) Die("{}: {}", QuoteIfNeeded(args.files[1]), file.error().Message());
    Output out(*file);
    Filter(out, args).Read(in);
    out.Close();
  };
  return ForEachInput(ctx, std::span(args.files).first(args.files.empty() ? 0 : 1), filter,
                      {"{}", "error reading {}"});
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.files.empty()) usage.reads.push_back(args.files[0]);
  if (args.files.size() > 1) usage.writes.push_back(args.files[1]);
}

}  // namespace

Command Uniq() {
  using Text = std::string_view;
  return Spec<Args>("uniq", "[OPTION]... [INPUT [OUTPUT]]",
                    "Print one of each group of equal lines that follow each other.")
      .Flag('c', "count", &Args::count, "start each line with the size of its group")
      .Flag('d', "repeated", &Args::repeated_only, "print only groups of several lines")
      .Flag(
          'D', kNoName, [](Args& a) { SetAllRepeated(a, std::nullopt); },
          "print every line of those groups")
      .OptionalValue(kNoLetter, "all-repeated", "HOW", SetAllRepeated,
                     "-D, with empty lines: none, prepend or separate")
      .Value(
          'f', "skip-fields", "N",
          [](Args& a, Text n) { a.skip_fields = ParseAmount(n, "fields to skip"); },
          "do not compare the first N fields")
      .AlsoAsDashNumber()
      .OptionalValue(kNoLetter, "group", "HOW", SetGroup,
                     "print all, with empty lines: separate, prepend, append or both")
      .Flag('i', "ignore-case", &Args::ignore_case, "ignore the case of ASCII letters")
      .Value(
          's', "skip-chars", "N",
          [](Args& a, Text n) { a.skip_bytes = ParseAmount(n, "bytes to skip"); },
          "do not compare the first N bytes")
      .Flag('u', "unique", &Args::unique_only, "print only lines that stand alone")
      .Value(
          'w', "check-chars", "N",
          [](Args& a, Text n) { a.check_bytes = ParseAmount(n, "bytes to compare"); },
          "compare at most N bytes")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end in NUL")
      .Operands(&Args::files, Role::kText)
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
