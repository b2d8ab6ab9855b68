#include <algorithm>
#include <deque>

#include "base/huge_pages.h"
#include "base/io/block_pool.h"
#include "base/io/shared_work.h"
#include "base/random_id.h"
#include "base/text/lines.h"
#include "base/text/scan.h"
#include "commands/sort/line_sorter.h"
#include "commands/sort/runs.h"
#include "toolkit/choice.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands {
namespace {

using sort::Key;
using sort::Ordering;

constexpr int kFailureStatus = 2;

struct Args {
  std::string letters;
  std::vector<Key> keys;
  std::optional<char> separator;
  char check = 0;
  char delimiter = '\n';
  bool merge = false;
  bool stable = false;
  bool unique = false;
  std::optional<std::string> output;
  std::optional<std::string> list;
  std::optional<std::string> directory;
  std::optional<std::string> random_source;
  std::vector<std::string> files;
};

template <char kLetter>
void AddLetter(Args& args) {
  args.letters += kLetter;
}

void SetSeparator(Args& args, std::string_view text) {
  if (text.empty()) Die("empty tab");
  if (text.size() > 1 && text != "\\0") Die("multi-character tab {}", QuoteValue(text));
  const char separator = text.size() > 1 ? '\0' : text.front();
  if (args.separator.value_or(separator) != separator) Die("incompatible tabs");
  args.separator = separator;
}

void SetCheck(Args& args, char letter) {
  if (args.check != 0 && args.check != letter) Die("options '-cC' are incompatible");
  args.check = letter;
}

void SetCheckByName(Args& args, std::optional<std::string_view> how) {
  SetCheck(args, how ? Choose<char>("--check", *how,
                                    {{"quiet", 'C'}, {"silent", 'C'}, {"diagnose-first", 'c'}})
                     : 'c');
}

void SetOrderByName(Args& args, std::string_view name) {
  args.letters += Choose<char>("--sort", name,
                               {{"general-numeric", 'g'},
                                {"human-numeric", 'h'},
                                {"month", 'M'},
                                {"numeric", 'n'},
                                {"random", 'R'},
                                {"version", 'V'}});
}

void IgnoreTuning(Args& /*args*/, std::string_view /*value*/) {}

Reader Open(Context& ctx, const std::string& path, std::string_view complaint) {
  Expected<StreamPtr> stream = ctx.OpenOperand(path);
  if (!stream) Die("{}: {}: {}", complaint, QuoteIfNeeded(path), stream.error().Message());
  return Reader(*std::move(stream));
}

Ordering MakeOrdering(Context& ctx, const Args& args) {
  constexpr std::size_t kSaltSize = 16;
  Ordering ordering{args.keys, args.separator};
  const std::string letters = args.letters + (args.letters.contains('b') ? "B" : "");
  if (args.keys.empty()) ordering.keys.emplace_back();
  for (Key& key : ordering.keys) {
    if (key.letters.empty()) key.letters = letters;
  }
  const bool is_plain = args.keys.empty() && letters.find_first_not_of('r') == std::string::npos;
  if (!is_plain && !args.stable && !args.unique)
    ordering.keys.push_back({.letters = letters.contains('r') ? "r" : ""});
  for (Key& key : ordering.keys) key.Settle();
  if (std::ranges::count(ordering.keys, 'R', &Key::kind) > 0) {
    ordering.salt = args.random_source
                        ? Open(ctx, *args.random_source, "open failed").NextBytes(kSaltSize)
                        : RandomHex(kSaltSize);
  }
  return ordering;
}

// The lines of the inputs that are in memory.
class LineStore {
 public:
  // `on_block` is called whenever more have come.
  void Read(
      Context& ctx, const std::string& path, char delimiter,
      const std::function<void()>& on_block = [] {}) {
    Reader in = Open(ctx, path, "cannot read");
    try {
      for (std::string_view block; !(block = in.NextLines(delimiter)).empty(); on_block())
        Add(block, delimiter);
    } catch (const StreamError& failure) {
      Die("read failed: {}: {}", QuoteIfNeeded(path), failure.error.Message());
    }
  }

  // With what sorting them will take.
  std::size_t bytes() const { return charge_.bytes() + (lines.size() * 64); }

  std::vector<std::string_view> lines;

 private:
  void Add(std::string_view block, char delimiter) {
    const std::size_t count = CountByte(block, delimiter) + 1;
    charge_.Add(block.size() + (count * sizeof(std::string_view)));
    if (lines.size() + count > lines.capacity()) {
      std::vector<std::string_view> more;
      ReserveToFill(more, 4 * lines.size() + count);
      more.assign(lines.begin(), lines.end());
      lines.swap(more);
    }
    ForEachLine(Keep(block), delimiter, [this](std::string_view line) { lines.push_back(line); });
  }

  std::string_view Keep(std::string_view block) {
    constexpr std::size_t kLargestSlab = 16 << 20;
    if (slabs_.empty() || slabs_.back().capacity() - slabs_.back().size() < block.size()) {
      const std::size_t size = slabs_.empty() ? 0 : 8 * slabs_.back().capacity();
      ReserveToFill(slabs_.emplace_back(), std::max(block.size(), std::min(size, kLargestSlab)));
    }
    std::string& slab = slabs_.back().append(block);
    return std::string_view(slab).substr(slab.size() - block.size());
  }

  std::deque<std::string> slabs_;
  MemoryCharge charge_;
};

std::vector<std::string> InputNames(Context& ctx, const Args& args) {
  if (!args.list) return args.files.empty() ? std::vector<std::string>{"-"} : args.files;
  if (!args.files.empty()) {
    DieWithUsage("extra operand {}\nfile operands cannot be combined with --files0-from",
                 QuoteName(args.files.front()));
  }
  LineStore names;
  names.Read(ctx, *args.list, '\0');
  if (names.lines.empty()) Die("no input from {}", QuoteName(*args.list));
  return {names.lines.begin(), names.lines.end()};
}

int Check(Context& ctx, const Args& args, const Ordering& ordering,
          std::span<const std::string> files) {
  if (files.size() > 1)
    Die("extra operand {} not allowed with -{}", QuoteName(files[1]), args.check);
  if (args.output) Die("options '-{}o' are incompatible", args.check);
  Reader in = Open(ctx, files.front(), "open failed");
  std::string previous;
  for (std::uint64_t number = 1; const auto line = in.NextLine(args.delimiter); ++number) {
    const std::weak_ordering order =
        number == 1 ? std::weak_ordering::less : ordering.Compare(previous, *line);
    if (order > 0 || (order == 0 && args.unique)) {
      if (args.check == 'c')
        ctx.WriteError(fmt::format("sort: {}:{}: disorder: {}{}", files.front(), number, *line,
                                   args.delimiter));
      return 1;
    }
    previous = *line;
  }
  return 0;
}

// Takes the lower of the two first lines, also if the inputs are not in order.
void MergeFrom(std::size_t middle, std::vector<std::string_view>& lines, const Ordering& ordering) {
  std::vector<std::string_view> merged;
  merged.reserve(lines.size());
  for (std::size_t left = 0, right = middle; merged.size() < lines.size();) {
    CheckBudget();
    const bool takes_left = right == lines.size() ||
                            (left < middle && ordering.Compare(lines[left], lines[right]) <= 0);
    merged.push_back(lines[takes_left ? left++ : right++]);
  }
  lines = std::move(merged);
}

void PrintSome(Output& out, const Args& args, const Ordering& ordering,
               std::span<const std::string_view> lines, std::size_t start, std::size_t end) {
  constexpr std::size_t kFetchAhead = 16;
  const std::string_view* printed = start == 0 ? nullptr : &lines[start - 1];
  for (std::size_t i = start; i < end; ++i) {
    if (i % 1024 == 0) CheckBudget();
    if (i + kFetchAhead < lines.size()) __builtin_prefetch(lines[i + kFetchAhead].data());
    if (args.unique && printed != nullptr && ordering.Compare(*printed, lines[i]) == 0) continue;
    out.WriteLine(lines[i], args.delimiter);
    printed = &lines[i];
  }
}

// Fetching the lines from all over the memory is slow enough to share.
void Print(Output& out, const Args& args, const Ordering& ordering,
           std::span<const std::string_view> lines) {
  const auto is_long = [](std::string_view line) { return line.size() > kPooledBlockSize; };
  if (lines.size() < 1 << 14 || args.merge || !WorkQueue::IsWorthwhile() ||
      std::ranges::any_of(lines, is_long))
    return PrintSome(out, args, ordering, lines, 0, lines.size());
  WorkQueue queue;
  for (std::size_t start = 0, end = 0; start < lines.size(); start = end) {
    for (std::size_t size = 0; end < lines.size() && size < kPooledBlockSize * 7 / 8; ++end)
      size += lines[end].size() + 1;
    queue.Add([&, start, end]() -> WorkQueue::Sequel {
      auto held = std::make_unique<HeldOutput>();
      PrintSome(held->out(), args, ordering, lines, start, end);
      return [&out, held = std::move(held)] { held->PassTo(out); };
    });
  }
  queue.Finish();
}

int Run(Context& ctx, const Args& args) {
  const Ordering ordering = MakeOrdering(ctx, args);
  const std::vector<std::string> files = InputNames(ctx, args);
  if (args.check != 0) return Check(ctx, args, ordering, files);

  LineStore store;
  sort::Runs runs(ctx, args.directory.value_or(std::string(ctx.env.Get("TMPDIR").value_or("/tmp"))),
                  ordering, args.delimiter);
  Expected<void> can_spill;
  const auto spill_if_full = [&] {
    const std::size_t memory = CurrentLimits().memory;
    if (args.merge || store.bytes() < memory / 2) return;
    if (can_spill) can_spill = runs.Open();
    // Where no file can be made, all of the memory is used.
    if (!can_spill && store.bytes() < memory) return;
    if (!can_spill)
      Die("{}. The input is too large for limits.memory", can_spill.error().Message());
    sort::SortLines(store.lines, ordering);
    runs.Store([&](Output& out) { Print(out, args, ordering, store.lines); });
    store = LineStore();
  };
  const OperandsAhead ahead(ctx.operands, files, OperandsAhead::Need::kContent);
  for (const std::string& file : files) {
    const std::size_t before = store.lines.size();
    store.Read(ctx, file, args.delimiter, spill_if_full);
    if (args.merge) MergeFrom(before, store.lines, ordering);
  }
  // The next command can start at once, and may want no more than the first lines. It needs memory
  // of its own meanwhile.
  if (!args.merge && !args.output && runs.empty() && store.bytes() < CurrentLimits().memory / 4) {
    sort::SortInParts(store.lines, ordering, [&](std::span<const std::string_view> lines) {
      Print(ctx.out, args, ordering, lines);
      ctx.out.Flush();
    });
    return 0;
  }
  if (!args.merge) sort::SortLines(store.lines, ordering);
  const auto print = [&](Output& out) {
    runs.empty() ? Print(out, args, ordering, store.lines)
                 : runs.MergeInto(out, store.lines, args.unique);
  };
  if (!args.output) {
    print(ctx.out);
    return 0;
  }
  const Expected<StreamPtr> file = ctx.files.Open(*args.output, kOpenWrite);
  if (!file) Die("open failed: {}: {}", QuoteIfNeeded(*args.output), file.error().Message());
  Output out(*file);
  print(out);
  out.Close();
  return 0;
}

}  // namespace

Command Sort() {
  return Spec<Args>("sort", "[OPTION]... [FILE]...", "Print the lines of all FILEs in order.")
      .Details(
          "KEY is F[.C][OPTS][,F[.C][OPTS]]: from field F, character C, to the line's end or the "
          "second\n"
          "position. OPTS are letters of bdfghiMnRrV, which replace the global ones. Text is in "
          "the\n"
          "order of its bytes. Past half of limits.memory, it uses temporary files.")
      .Flag('b', "ignore-leading-blanks", AddLetter<'b'>, "skip the blanks that start a key")
      .Flag('d', "dictionary-order", AddLetter<'d'>, "compare only blanks, letters and digits")
      .Flag('f', "ignore-case", AddLetter<'f'>, "compare lower case as upper case")
      .Flag('g', "general-numeric-sort", AddLetter<'g'>, "compare floating-point numbers")
      .Flag('i', "ignore-nonprinting", AddLetter<'i'>, "compare only printable characters")
      .Flag('M', "month-sort", AddLetter<'M'>, "compare the names of months")
      .Flag('h', "human-numeric-sort", AddLetter<'h'>, "compare sizes such as 2K and 1G")
      .Flag('n', "numeric-sort", AddLetter<'n'>, "compare decimal numbers")
      .Flag('R', "random-sort", AddLetter<'R'>, "shuffle, keeping equal keys together")
      .Value(kNoLetter, "random-source", "FILE", &Args::random_source, "seed -R from FILE")
      .As(Role::kRead)
      .Flag('r', "reverse", AddLetter<'r'>, "reverse the order")
      .Value(kNoLetter, "sort", "WORD", SetOrderByName,
             "general-numeric, human-numeric, month, numeric, random or version")
      .Flag('V', "version-sort", AddLetter<'V'>, "compare version numbers")
      .Flag(
          'c', kNoName, [](Args& a) { SetCheck(a, 'c'); },
          "only check the order, and name the first line out of it")
      .Flag(
          'C', kNoName, [](Args& a) { SetCheck(a, 'C'); }, "as -c, but print nothing")
      .OptionalValue(kNoLetter, "check", "HOW", SetCheckByName, "-c, or with quiet or silent, -C")
      .Value(kNoLetter, "files0-from", "LIST", &Args::list, "take NUL-terminated names from LIST")
      .As(Role::kRead)
      .Value(
          'k', "key", "KEY",
          [](Args& a, std::string_view key) { a.keys.push_back(Key::Parse(key)); },
          "compare by KEY")
      .Flag('m', "merge", &Args::merge, "merge FILEs that are in order")
      .Value('o', "output", "FILE", &Args::output, "write to FILE, which may be an input")
      .As(Role::kWrite)
      .Flag('s', "stable", &Args::stable, "keep lines with equal keys in their order")
      .Value('t', "field-separator", "CHAR", SetSeparator, "separate fields by CHAR, not by blanks")
      .Flag('u', "unique", &Args::unique, "print the first of the lines with equal keys")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end in NUL")
      .Value('S', "buffer-size", "SIZE", IgnoreTuning, "no effect on the result")
      .Value('T', "temporary-directory", "DIR", &Args::directory,
             "keep temporary files in DIR, not $TMPDIR or /tmp")
      .Value(kNoLetter, "batch-size", "N", IgnoreTuning, "no effect on the result")
      .Value(kNoLetter, "parallel", "N", IgnoreTuning, "no effect on the result")
      .Operands(&Args::files, Role::kRead)
      .FailsWith(kFailureStatus)
      .Runs(Run);
}

}  // namespace shunt::commands
