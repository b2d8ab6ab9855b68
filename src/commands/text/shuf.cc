#include <unordered_map>

#include "base/text/scan.h"
#include "base/text/text.h"
#include "commands/text/operands.h"
#include "commands/text/random_source.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr std::uint64_t kAll = UINT64_MAX;
// A sample of a larger file, or of a pipe, is taken in passing.
constexpr std::uint64_t kMostBytesToLoad = 8 << 20;

struct Range {
  std::uint64_t first;
  std::uint64_t size;
};

struct Args {
  bool echo = false;
  std::optional<Range> range;
  std::uint64_t count = kAll;
  std::optional<std::string> output;
  std::optional<std::string> random_source;
  bool repeat = false;
  char delimiter = '\n';
  std::vector<std::string> operands;
};

// The lines to choose from.
class Lines {
 public:
  Lines(Context& ctx, const Args& args, RandomSource& random) {
    if (args.echo) views.assign(args.operands.begin(), args.operands.end());
    if (args.echo || args.range || args.count == 0) return;
    Reader in(OpenOrDie(ctx, args.operands.empty() ? "-" : args.operands[0]));
    const FileInfo info = in.stream().Info();
    if (args.count != kAll && !args.repeat &&
        (!info.is_regular() || info.size > kMostBytesToLoad)) {
      Sample(in, args, random);
    } else {
      Load(in, args.delimiter);
    }
  }

  std::vector<std::string_view> views;

 private:
  void Load(Reader& in, char delimiter) {
    const std::string& text = texts_.emplace_back(in.ReadAll());
    if (text.empty()) return;
    charge_.Set(text.size() + CountByte(text, delimiter) * sizeof(std::string_view));
    views = Split(text, delimiter);
    if (views.back().empty()) views.pop_back();
  }

  void Sample(Reader& in, const Args& args, RandomSource& random) {
    for (std::uint64_t seen = 0;; ++seen) {
      const std::uint64_t place = seen < args.count ? seen : random.Below(seen + 1);
      const auto line = in.NextLine(args.delimiter);
      if (!line) break;
      if (place >= args.count) continue;
      if (place == texts_.size()) {
        charge_.Add(2 * sizeof(std::string));
        texts_.emplace_back();
      }
      charge_.Add(line->size());
      charge_.Subtract(texts_[place].size());
      texts_[place] = std::string(*line);
    }
    views.assign(texts_.begin(), texts_.end());
  }

  std::vector<std::string> texts_;
  MemoryCharge charge_;
};

// The first `count` of a random order of the numbers below `size`.
std::vector<std::uint64_t> Permute(std::uint64_t size, std::uint64_t count, RandomSource& random,
                                   MemoryCharge& charge) {
  constexpr std::uint64_t kSparseCost = 8;  // The words that one draw takes in a hash map.
  const std::uint64_t dense = size / kSparseCost > count ? count : size;
  const std::uint64_t words = dense == size ? size : count * kSparseCost;
  charge.Set(std::min(words, SIZE_MAX / sizeof size) * sizeof size);
  std::vector<std::uint64_t> order(dense);
  for (std::uint64_t i = 0; i < dense; ++i) order[i] = i;
  std::unordered_map<std::uint64_t, std::uint64_t> beyond;
  for (std::uint64_t i = 0; i < count; ++i) {
    CheckBudget();
    const std::uint64_t j = i + random.Below(size - i);
    std::swap(order[i], j < dense ? order[j] : beyond.try_emplace(j, j).first->second);
  }
  order.resize(count);
  return order;
}

int Run(Context& ctx, const Args& args) {
  if (args.echo && args.range) DieWithUsage("cannot combine -e and -i options");
  if (!args.echo) RequireOperands(args.operands, 0, args.range ? 0 : 1);
  RandomSource random(ctx, args.random_source);
  const Lines lines(ctx, args, random);
  const std::uint64_t size = args.range ? args.range->size : lines.views.size();
  MemoryCharge charge;
  const auto order =
      Permute(args.repeat ? 0 : size, args.repeat ? 0 : std::min(size, args.count), random, charge);

  // Opened only now, since it may be the input.
  std::optional<Output> file;
  if (args.output) {
    Expected<StreamPtr> stream = ctx.files.Open(*args.output, kOpenWrite);
    if (!stream) DieOfFile(*args.output, stream.error());
    file.emplace(std::move(*stream));
  }
  Output& out = file ? *file : ctx.out;
  const auto print = [&](std::uint64_t index) {
    CheckBudget();
    if (args.range) return out.Print("{}{}", args.range->first + index, args.delimiter);
    out.WriteLine(lines.views[index], args.delimiter);
  };
  constexpr std::size_t kFetchAhead = 8;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (!args.range && i + 2 * kFetchAhead < order.size()) {
      __builtin_prefetch(&lines.views[order[i + 2 * kFetchAhead]]);
      __builtin_prefetch(lines.views[order[i + kFetchAhead]].data());
    }
    print(order[i]);
  }
  for (std::uint64_t i = 0; args.repeat && i < args.count; ++i) {
    if (size == 0) Die("no lines to repeat");
    print(random.Below(size));
  }
  if (file) file->Close();
  return 0;
}

void SetRange(Args& args, std::string_view text) {
  constexpr std::string_view kComplaint = "invalid input range";
  if (args.range) Die("multiple -i options specified");
  const std::size_t dash = text.find('-');
  const std::uint64_t first = ParseCountOrDie(text.substr(0, dash), kComplaint);
  if (dash == std::string_view::npos) Die("{}: {}", kComplaint, QuoteValue(text));
  const std::uint64_t last = ParseCountOrDie(text.substr(dash + 1), kComplaint);
  args.range = {first, last - first + 1};
  if ((first <= last) == (args.range->size == 0)) Die("{}: {}", kComplaint, QuoteValue(text));
}

void SetCount(Args& args, std::string_view text) {
  const auto count = ParseCount(text);
  if (!count && count.error() != NumberError::kTooLarge) {
    Die("invalid line count: {}", QuoteValue(text));
  }
  args.count = std::min(args.count, count.value_or(kAll));
}

void SetOutput(Args& args, std::string_view path) {
  if (args.output && *args.output != path) Die("multiple output files specified");
  args.output = path;
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.echo && !args.operands.empty() && args.operands[0] != "-") {
    usage.reads.push_back(args.operands[0]);
  }
}

}  // namespace

Command Shuf() {
  return Spec<Args>("shuf", "[OPTION]... [FILE]", "Print the lines of FILE in random order.")
      .Flag('e', "echo", &Args::echo, "the operands are the lines")
      .Value('i', "input-range", "LO-HI", SetRange, "the numbers from LO to HI are the lines")
      .Value('n', "head-count", "COUNT", SetCount, "print at most COUNT lines")
      .Value('o', "output", "FILE", SetOutput, "write to FILE")
      .As(Role::kWrite)
      .Value(kNoLetter, "random-source", "FILE", &Args::random_source, "take chance from FILE")
      .As(Role::kRead)
      .Flag('r', "repeat", &Args::repeat, "a line may be drawn again")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
