#include <algorithm>

#include "base/io/block_pool.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "commands/text/follow.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Unit = Amount::Unit;

struct Args {
  Amount amount;
  Headers headers = Headers::kIfSeveral;
  char delimiter = '\n';
  bool follows = false;
  FollowOptions follow;
  std::vector<std::string> files;
};

// -5, +5 and -5cf, before at most one file.
void RewriteOldForm(std::vector<std::string>& words) {
  const auto is_file = [&](const std::string& word) {
    return word == "-" || !word.starts_with('-');
  };
  const bool fits = words.size() == 1 || (words.size() == 2 && is_file(words[1])) ||
                    ((words.size() == 2 || words.size() == 3) && words[1] == "--");
  if (!fits || words[0].size() < 2 || !IsDigit(words[0][1])) return;
  if (!words[0].starts_with('-') && !words[0].starts_with('+')) return;
  std::string_view rest = words[0];
  const std::string number(rest.substr(0, rest.find_first_not_of("0123456789", 1)));
  rest.remove_prefix(number.size());
  const bool follows = rest.ends_with('f');
  if (follows) rest.remove_suffix(1);
  if (!rest.empty() && rest != "b" && rest != "c" && rest != "l") return;
  words[0] = fmt::format("-{}{}{}{}", follows ? "f" : "", rest == "b" || rest == "c" ? 'c' : 'n',
                         number, rest == "b" ? "b" : "");
}

void SetFollow(Args& args, std::optional<std::string_view> how) {
  args.follows = true;
  args.follow.by_name = how && !how->empty() && std::string_view("name").starts_with(*how);
  if (how && !args.follow.by_name && !std::string_view("descriptor").starts_with(*how)) {
    DieWithUsage(
        "invalid argument {} for ‘--follow’\nValid arguments are:\n  - ‘descriptor’\n  - ‘name’",
        QuoteValue(*how));
  }
}

void SetInterval(Args& args, std::string_view text) {
  const std::optional<long double> seconds = ParseFloat(text);
  if (!seconds || !(*seconds >= 0)) Die("invalid number of seconds: {}", QuoteValue(text));
  args.follow.interval = std::chrono::duration<double>(std::clamp(*seconds, 0.001L, 1e9L));
}

// Moves a large file's position to its last part, reading backwards. Returns that part's size.
std::optional<std::uint64_t> SeekToLast(Stream& stream, const Args& args) {
  constexpr std::uint64_t kFirstSize = 16 << 10;
  const std::uint64_t most_size = stream.is_local_file() ? kPooledBlockSize : 16 << 20;
  const FileInfo info = stream.Info();
  if (!info.is_regular() || info.size <= kFirstSize) return std::nullopt;
  const Expected<std::uint64_t> start = stream.Seek(0, Stream::Whence::kCurrent);
  if (!start || *start >= info.size) return std::nullopt;
  const auto seek = [&](std::uint64_t position) {
    const auto moved = stream.Seek(static_cast<std::int64_t>(position), Stream::Whence::kStart);
    if (!moved) ThrowReadError(moved.error());
    return info.size - position;
  };
  std::uint64_t left = args.amount.count;
  if (args.amount.unit == Unit::kBytes || left == 0)
    return seek(info.size - std::min(left, info.size - *start));
  // A delimiter in the last byte starts no line.
  for (std::uint64_t at = info.size - 1, most = kFirstSize; at > *start;
       most = std::min(8 * most, most_size)) {
    const std::uint64_t size = std::min(most, at - *start);
    seek(at -= size);
    Reader in(stream);
    std::string_view block = in.NextBytes(size);
    if (const std::size_t count = CountByte(block, args.delimiter); count < left) {
      left -= count;
      continue;
    }
    for (; left > 0; --left) block = block.substr(0, FindLastNearByte(block, args.delimiter));
    in.Release();
    return seek(at + block.size() + 1);
  }
  return seek(*start);
}

void PrintEnd(Reader& in, Output& out, const Args& args) {
  if (!args.amount.from_other_end) {
    const std::optional<std::uint64_t> size = SeekToLast(in.stream(), args);
    // A store may send more than the size that it lists.
    if (size && in.stream().is_local_file())
      return TakeFirst(in, {Unit::kBytes, *size}, args.delimiter, &out);
    return out.Write(TakeAllButLast(in, args.amount, args.delimiter, nullptr));
  }
  const std::uint64_t skipped = std::max<std::uint64_t>(args.amount.count, 1) - 1;
  TakeFirst(in, {args.amount.unit, skipped}, args.delimiter, nullptr);
  CopyRest(in, out);
}

int PrintAndFollow(Context& ctx, const Args& args, HeaderPrinter& headers) {
  std::vector<FollowedFile> files;
  for (const std::string& name : args.files.empty() ? std::vector<std::string>{"-"} : args.files) {
    if (name == "-" && args.follow.by_name) Die("cannot follow '-' by name");
    const Expected<StreamPtr> stream = ctx.OpenInput(name);
    if (!stream || (*stream)->Info().is_directory()) {
      WarnOfFile(ctx, stream ? kVerboseWording.read : kVerboseWording.open, name,
                 stream ? Error{.code = EISDIR} : stream.error());
      files.push_back({name, nullptr});
      continue;
    }
    headers.Print(name);
    Reader in(**stream);
    PrintEnd(in, ctx.out, args);
    if (name != "-" || (*stream)->Info().is_regular()) files.push_back({name, *stream});
  }
  if (files.empty()) return 0;
  FollowFiles(ctx, std::move(files), args.follow, headers);
  return 0;
}

int Run(Context& ctx, const Args& args) {
  HeaderPrinter headers(ctx.out, args.headers, args.files.size());
  if (args.follows) return PrintAndFollow(ctx, args, headers);
  ctx.out.SetOnFailure(Output::OnFailure::kSpareShortOutput);
  if (args.follow.retry)
    ctx.Warn("warning: --retry ignored; --retry is useful only when following");
  if (args.amount.count == 0 && !args.amount.from_other_end) return 0;
  const auto print = [&](Reader& in, std::string_view name) {
    headers.Print(name);
    PrintEnd(in, ctx.out, args);
  };
  return ForEachInput(ctx, args.files, print, kVerboseWording);
}

}  // namespace

Command Tail() {
  return Spec<Args>("tail", "[OPTION]... [FILE]...", "Print the last 10 lines of each FILE.")
      .Value(
          'c', "bytes", "[+]NUM",
          [](Args& a, std::string_view text) { a.amount = Amount::Parse(text, Unit::kBytes, '+'); },
          "print the last NUM bytes, or with '+' from byte NUM on")
      .Flag(
          'f', kNoName, [](Args& a) { a.follows = true; }, "go on printing what is appended")
      .OptionalValue(kNoLetter, "follow", "HOW", SetFollow, "as -f; HOW is descriptor or name")
      .Flag(
          'F', kNoName, [](Args& a) { a.follows = a.follow.by_name = a.follow.retry = true; },
          "the same as --follow=name --retry")
      .Value(
          'n', "lines", "[+]NUM",
          [](Args& a, std::string_view text) { a.amount = Amount::Parse(text, Unit::kLines, '+'); },
          "print the last NUM lines, or with '+' from line NUM on")
      .Value(
          kNoLetter, "pid", "PID",
          [](Args& a, std::string_view text) {
            a.follow.pid = ParseInteger<int>(text);
            if (a.follow.pid <= 0) Die("invalid PID: {}", QuoteValue(text));
          },
          "with -f, end when that process has")
      .Flag('q', "quiet", &Args::headers, Headers::kNever, "never print file names")
      .Also("silent")
      .Flag(
          kNoLetter, "retry", [](Args& a) { a.follow.retry = true; },
          "with -f, wait for a file that is missing")
      .Value('s', "sleep-interval", "SECONDS", SetInterval, "with -f, look this often")
      .Flag('v', "verbose", &Args::headers, Headers::kAlways, "always print file names")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Rewrite(RewriteOldForm)
      .Details("NUM may end in b (512), K, M or G (powers of 1024), or kB, MB or GB (of 1000).")
      .Runs(Run);
}

}  // namespace shunt::commands
