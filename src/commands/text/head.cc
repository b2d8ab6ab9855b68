#include <tuple>

#include "base/text/text.h"
#include "commands/text/excerpt.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Unit = Amount::Unit;

struct Args {
  Amount amount;
  Headers headers = Headers::kIfSeveral;
  char delimiter = '\n';
  std::vector<std::string> files;
};

// -5 and -5c, as the first word.
void RewriteOldForm(std::vector<std::string>& words) {
  if (words.empty() || words[0].size() < 2 || words[0][0] != '-' || !IsDigit(words[0][1])) return;
  const std::string word = words[0];
  const std::size_t end = std::min(word.find_first_not_of("0123456789", 1), word.size());
  std::string flags = "-";
  std::string unit = "n";
  std::string factor;
  for (const char letter : word.substr(end)) {
    if (std::string_view("qvz").contains(letter)) {
      flags += letter;
    } else if (std::string_view("cbkml").contains(letter)) {
      unit = letter == 'l' ? "n" : "c";
      if (letter != 'l') factor.assign(letter == 'c' ? 0 : 1, letter);
    } else {
      DieWithUsage("invalid trailing option -- {}", letter);
    }
  }
  words[0] = flags + unit + word.substr(1, end - 1) + factor;
}

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kSpareShortOutput);
  HeaderPrinter headers(ctx.out, args.headers, args.files.size());
  const auto print = [&](Reader& in, std::string_view name) {
    headers.Print(name);
    if (!args.amount.from_other_end) return TakeFirst(in, args.amount, args.delimiter, &ctx.out);
    const std::string rest = TakeAllButLast(in, args.amount, args.delimiter, &ctx.out);
    // If it is a file, the next command goes on from there.
    std::ignore = in.stream().Seek(-std::ssize(rest), Stream::Whence::kCurrent);
  };
  return ForEachInput(ctx, args.files, print, kVerboseWording);
}

}  // namespace

Command Head() {
  return Spec<Args>("head", "[OPTION]... [FILE]...", "Print the first 10 lines of each FILE.")
      .Value(
          'c', "bytes", "[-]NUM",
          [](Args& a, std::string_view text) { a.amount = Amount::Parse(text, Unit::kBytes, '-'); },
          "print the first NUM bytes, or with '-' all but the last NUM")
      .Value(
          'n', "lines", "[-]NUM",
          [](Args& a, std::string_view text) { a.amount = Amount::Parse(text, Unit::kLines, '-'); },
          "print the first NUM lines, or with '-' all but the last NUM")
      .Flag('q', "quiet", &Args::headers, Headers::kNever, "never print file names")
      .Also("silent")
      .Flag('v', "verbose", &Args::headers, Headers::kAlways, "always print file names")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Rewrite(RewriteOldForm)
      .Details("NUM may end in b (512), K, M or G (powers of 1024), or kB, MB or GB (of 1000).")
      .Runs(Run);
}

}  // namespace shunt::commands
