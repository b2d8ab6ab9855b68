#include <algorithm>
#include <array>

#include "base/text/scan.h"
#include "commands/bytes/joined_input.h"
#include "commands/bytes/notation.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr int kDiffer = 1;
constexpr int kTrouble = 2;
constexpr std::size_t kStep = 256 << 10;

struct Args {
  bool print_bytes = false;
  bool list = false;
  bool silent = false;
  std::array<std::uint64_t, 2> skips{};
  std::uint64_t limit = INT64_MAX;
  std::vector<std::string> operands;
};

template <typename... Values>
[[noreturn]] void DieOfMisuse(fmt::format_string<Values...> format, Values&&... values) {
  Die("{}\ncmp: Try 'cmp --help' for more information.",
      fmt::format(format, std::forward<Values>(values)...));
}

std::uint64_t ParseAmount(std::string_view text, std::string_view option) {
  const auto count = ParseOffset(text, "kKMGTPEZY");
  if (!count) DieOfMisuse("invalid --{} value '{}'", option, text);
  return *count;
}

void RaiseSkip(std::uint64_t& skip, std::string_view text) {
  skip = std::max(skip, ParseAmount(text, "ignore-initial"));
}

void SetSkips(Args& args, std::string_view text) {
  const std::size_t colon = text.find(':');
  RaiseSkip(args.skips[0], text.substr(0, colon));
  RaiseSkip(args.skips[1], colon == std::string_view::npos ? text : text.substr(colon + 1));
}

// As cat -v shows it.
std::string Visible(unsigned char byte) {
  std::string text = byte >= 0x80 ? "M-" : "";
  const auto low = static_cast<char>(byte & 0x7f);
  return IsPrintableByte(low) ? text + low : text + '^' + static_cast<char>(low ^ 0x40);
}

// One of the two files, from where the comparison starts.
class Side {
 public:
  Side(std::string_view file, StreamPtr stream) : name(file), in(std::move(stream)) {}

  template <typename Action>
  auto Reading(Action action) {
    try {
      return action();
    } catch (const StreamError& failure) {
      Die("{}: {}", name, failure.error.Message());
    }
  }
  std::string_view Peek() {
    return Reading([&] { return in.Peek(); });
  }
  std::uint64_t MostLeft() {
    in.Release();
    const FileInfo info = in.stream().Info();
    const Expected<std::uint64_t> position = in.stream().Seek(0, Stream::Whence::kCurrent);
    return info.is_regular() && position ? info.size - std::min(*position, info.size) : INT64_MAX;
  }

  const std::string_view name;
  Reader in;
};

class Comparison {
 public:
  Comparison(Context& ctx, const Args& args, Side& left, Side& right)
      : ctx_(ctx),
        args_(args),
        left_(left),
        right_(right),
        width_(std::to_string(std::min({args.limit, left.MostLeft(), right.MostLeft()})).size()) {}

  bool Differs() {
    bool differs = false;
    while (offset_ < args_.limit) {
      CheckBudget();
      const std::string_view a = left_.Peek();
      const std::string_view b = right_.Peek();
      if (a.empty() && b.empty()) break;
      if (a.empty() || b.empty()) return ReportEnd(a.empty() ? left_ : right_);
      const std::size_t size = std::min({a.size(), b.size(), kStep, args_.limit - offset_});
      if (a.substr(0, size) != b.substr(0, size)) {
        differs = true;
        if (!args_.list) return ReportFirst(a.substr(0, size), b);
        ListAll(a.substr(0, size), b);
      }
      Pass(a.substr(0, size));
    }
    return differs;
  }

 private:
  void Pass(std::string_view bytes) {
    if (bytes.empty()) return;
    if (!args_.silent && !args_.list) newlines_ += CountByte(bytes, '\n');
    at_line_start_ = bytes.back() == '\n';
    offset_ += bytes.size();
    left_.in.Consume(bytes.size());
    right_.in.Consume(bytes.size());
  }

  bool ReportFirst(std::string_view a, std::string_view b) {
    if (args_.silent) return true;
    const auto [at_a, at_b] = std::mismatch(a.begin(), a.end(), b.begin());
    const auto x = static_cast<unsigned char>(*at_a);
    const auto y = static_cast<unsigned char>(*at_b);
    Pass({a.begin(), at_a});
    ctx_.out.Print("{} {} differ: {} {}, line {}", left_.name, right_.name,
                   !args_.print_bytes && UsesByteLocale(ctx_.env) ? "char" : "byte", offset_ + 1,
                   newlines_ + 1);
    if (args_.print_bytes) ctx_.out.Print(" is {:3o} {} {:3o} {}", x, Visible(x), y, Visible(y));
    ctx_.out.Put('\n');
    return true;
  }

  void ListAll(std::string_view a, std::string_view b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const auto x = static_cast<unsigned char>(a[i]);
      const auto y = static_cast<unsigned char>(b[i]);
      if (x == y) continue;
      ctx_.out.Print("{:{}} {:3o} ", offset_ + i + 1, width_, x);
      if (args_.print_bytes) {
        ctx_.out.Print("{:4} {:3o} {}\n", Visible(x), y, Visible(y));
      } else {
        ctx_.out.Print("{:3o}\n", y);
      }
    }
  }

  bool ReportEnd(const Side& shorter) {
    if (args_.silent) return true;
    if (offset_ == 0) {
      ctx_.Warn("EOF on {} which is empty", shorter.name);
    } else if (args_.list) {
      ctx_.Warn("EOF on {} after byte {}", shorter.name, offset_);
    } else {
      ctx_.Warn("EOF on {} after byte {}, {} {}", shorter.name, offset_,
                at_line_start_ ? "line" : "in line", newlines_ + (at_line_start_ ? 0 : 1));
    }
    return true;
  }

  Context& ctx_;
  const Args& args_;
  Side& left_;
  Side& right_;
  const std::size_t width_;
  std::uint64_t offset_ = 0;
  std::uint64_t newlines_ = 0;
  bool at_line_start_ = true;
};

int Run(Context& ctx, const Args& args) {
  const std::vector<std::string>& words = args.operands;
  if (args.list && args.silent) DieOfMisuse("options -l and -s are incompatible");
  if (words.empty()) DieOfMisuse("missing operand after '{}'", ctx.process.argv.back());
  std::array<std::uint64_t, 2> skips = args.skips;
  for (std::size_t i = 2; i < words.size(); ++i) {
    if (i == 4) DieOfMisuse("extra operand '{}'", words[i]);
    RaiseSkip(skips[i - 2], words[i]);
  }
  std::array<std::optional<Side>, 2> sides;
  ctx.operands.ShowNoContent();
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const std::string_view name = i < words.size() ? std::string_view(words[i]) : "-";
    Expected<StreamPtr> stream = ctx.OpenOperand(name);
    if (!stream && args.silent) return kTrouble;
    if (!stream) Die("{}: {}", name, stream.error().Message());
    sides[i].emplace(name, std::move(*stream));
  }
  if (sides[0]->name == sides[1]->name && skips[0] == skips[1]) return 0;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    sides[i]->Reading([&] { return SkipBytes(sides[i]->in, skips[i]); });
  }
  return Comparison(ctx, args, *sides[0], *sides[1]).Differs() ? kDiffer : 0;
}

void Inspect(const Args& args, Usage& usage) {
  for (std::size_t i = 0; i < 2 && i < args.operands.size(); ++i) {
    if (args.operands[i] != "-") usage.reads.push_back(args.operands[i]);
  }
}

}  // namespace

Command Cmp() {
  return Spec<Args>("cmp", "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
                    "Compare two files byte by byte.")
      .Flag('b', "print-bytes", &Args::print_bytes, "show the bytes that differ")
      .Also('c')
      .Value('i', "ignore-initial", "SKIP[:SKIP2]", SetSkips, "skip that many bytes of each file")
      .Flag('l', "verbose", &Args::list, "list the position and values of every difference")
      .Value(
          'n', "bytes", "LIMIT",
          [](Args& a, std::string_view text) {
            a.limit = std::min(a.limit, ParseAmount(text, "bytes"));
          },
          "compare at most LIMIT bytes")
      .Flag('s', "silent", &Args::silent, "only set the status")
      .Also("quiet")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .FailsWith(kTrouble)
      .Details("The status is 0 if the files are the same, 1 if they differ, and 2 after an error.")
      .Runs(Run);
}

}  // namespace shunt::commands
