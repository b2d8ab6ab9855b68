#include "commands/text/operands.h"
#include "commands/text/order_check.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::array<bool, 3> shown{true, true, true};
  OrderCheck::Mode check = OrderCheck::Mode::kOnceUnpaired;
  std::optional<std::string> separator;
  bool total = false;
  char delimiter = '\n';
  std::vector<std::string> files;
};

class SortedLines {
 public:
  SortedLines(Reader& in, int index, const Args& args, OrderCheck& check)
      : in_(in), index_(index), args_(args), check_(check) {
    Advance();
  }

  bool ended() const { return ended_; }
  const std::string& line() const { return line_; }

  void Advance() {
    const auto next = ReadOrDie(args_.files[index_], [&] { return in_.NextLine(args_.delimiter); });
    // At the end, the last two lines are compared again: they may have passed unwatched.
    if (check_.Watches(index_) && (next ? *next < line_ : line_ < previous_)) {
      check_.Report(index_, fmt::format("file {} is not in sorted order", index_ + 1));
    }
    ended_ = !next;
    previous_.swap(line_);
    if (next) line_.assign(*next);
  }

 private:
  Reader& in_;
  const int index_;
  const Args& args_;
  OrderCheck& check_;
  std::string previous_;
  std::string line_;
  bool ended_ = false;
};

int Run(Context& ctx, const Args& args) {
  RequireOperands(args.files, 2, 2);
  std::string separator = args.separator.value_or("\t");
  if (separator.empty()) separator += '\0';
  std::array<std::string, 3> indents;
  for (int i = 1; i < 3; ++i) indents[i] = indents[i - 1] + (args.shown[i - 1] ? separator : "");

  OrderCheck check(ctx, args.check);
  std::array<std::optional<Reader>, 2> opened;
  const auto open = [&](int i) -> Reader& {
    return args.files[i] == "-" ? ctx.in : opened[i].emplace(OpenOrDie(ctx, args.files[i]));
  };
  SortedLines left(open(0), 0, args, check);
  SortedLines right(open(1), 1, args, check);
  std::array<std::uint64_t, 3> totals{};
  while (!left.ended() || !right.ended()) {
    const int order = left.ended() ? 1 : right.ended() ? -1 : left.line().compare(right.line());
    const int column = order < 0 ? 0 : order > 0 ? 1 : 2;
    ++totals[column];
    if (args.shown[column]) {
      ctx.out.Write(indents[column]);
      ctx.out.WriteLine((order < 0 ? left : right).line(), args.delimiter);
    }
    if (order != 0) check.NoteUnpaired();
    if (order <= 0) left.Advance();
    if (order >= 0) right.Advance();
  }
  if (args.total) {
    for (const std::uint64_t total : totals) ctx.out.Print("{}{}", total, separator);
    ctx.out.WriteLine("total", args.delimiter);
  }
  check.DieIfReported();
  return 0;
}

void SetSeparator(Args& args, std::string_view text) {
  if (args.separator && *args.separator != text) Die("multiple output delimiters specified");
  args.separator = text;
}

template <int kColumn>
void Hide(Args& args) {
  args.shown[kColumn] = false;
}

}  // namespace

Command Comm() {
  using Mode = OrderCheck::Mode;
  return Spec<Args>("comm", "[OPTION]... FILE1 FILE2",
                    "Compare two sorted files: print the lines of only the first, of only the "
                    "second, and of both.")
      .Flag('1', kNoName, Hide<0>, "omit the lines that only FILE1 has")
      .Flag('2', kNoName, Hide<1>, "omit the lines that only FILE2 has")
      .Flag('3', kNoName, Hide<2>, "omit the lines that both have")
      .Flag(kNoLetter, "check-order", &Args::check, Mode::kAlways, "fail at a line out of order")
      .Flag(kNoLetter, "nocheck-order", &Args::check, Mode::kNever, "accept any order")
      .Value(kNoLetter, "output-delimiter", "STR", SetSeparator, "separate columns with STR")
      .Flag(kNoLetter, "total", &Args::total, "end with the count of each column")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
