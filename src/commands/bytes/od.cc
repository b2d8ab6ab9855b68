#include <algorithm>

#include "base/text/text.h"
#include "commands/bytes/joined_input.h"
#include "commands/bytes/notation.h"
#include "commands/bytes/od_format.h"
#include "toolkit/choice.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr std::size_t kUsualWidth = 16;
constexpr std::size_t kMostWidth = 1 << 24;

struct Args {
  std::vector<OdFormat> formats;
  char radix = 'o';
  std::endian order = std::endian::little;
  std::uint64_t skip = 0;
  std::uint64_t limit = UINT64_MAX;
  std::optional<std::uint64_t> width;
  std::optional<std::uint64_t> shortest_string;
  std::optional<std::uint64_t> label;  // The address that the first byte shown is said to have.
  bool shows_duplicates = false;
  bool traditional = false;
  bool modern = false;  // An option rules out that the last operand is an offset.
  std::vector<std::string> files;
};

std::uint64_t ParseBytes(Args& args, char letter, std::string_view text) {
  args.modern = true;
  const auto count = ParseOffset(text);
  if (count) return *count;
  if (count.error() == NumberError::kTooLarge) Die("-{} argument '{}' too large", letter, text);
  Die("invalid {}-{} argument '{}'", count.error() == NumberError::kBadSuffix ? "suffix in " : "",
      letter, text);
}

void SetRadix(Args& args, std::string_view text) {
  args.modern = true;
  args.radix = text.empty() ? '\0' : text.front();
  if (std::string_view("doxn").contains(args.radix)) return;
  Die("invalid output address radix '{}'; it must be one character from [doxn]", args.radix);
}

template <char kLetter, std::size_t kSize>
void AddFormat(Args& args) {
  args.formats.push_back({kLetter, kSize});
}

// Octal, unless it starts with 0x or ends in a dot, and in blocks if it ends in b.
std::optional<std::uint64_t> ParseOldOffset(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !IsDigit(text.front())) return std::nullopt;
  std::string number(text);
  if (text.contains('.')) {
    number.erase(text.find('.'), 1);
  } else if (!text.starts_with('0')) {
    number.insert(0, "0");
  }
  const auto offset = ParseOffset(number, "b");
  return offset ? std::optional(*offset) : std::nullopt;
}

// [FILE] [+]OFFSET, and with --traditional also a LABEL.
Args WithOldOperands(Args args) {
  std::vector<std::string>& files = args.files;
  if (files.empty() || (args.modern && !args.traditional)) return args;
  const std::optional<std::uint64_t> last = ParseOldOffset(files.back());
  if (last &&
      (args.traditional || files.size() == 2 || (files.size() == 1 && files[0][0] == '+'))) {
    args.skip = *last;
    files.pop_back();
    if (const auto offset = files.empty() ? std::nullopt : ParseOldOffset(files.back());
        offset && args.traditional) {
      args.label = std::exchange(args.skip, *offset);
      files.pop_back();
    }
  }
  if (args.traditional && files.size() > 1) {
    DieWithUsage("extra operand {}\nod: compatibility mode supports at most one file",
                 QuoteValue(files[1]));
  }
  return args;
}

std::string Address(char radix, std::uint64_t offset) {
  if (radix == 'n') return {};
  if (radix == 'x') return fmt::format("{:06x}", offset);
  return radix == 'd' ? fmt::format("{:07}", offset) : fmt::format("{:07o}", offset);
}

std::string LabelledAddress(const Args& args, std::uint64_t offset) {
  if (!args.label) return Address(args.radix, offset);
  const std::uint64_t label = *args.label + offset - args.skip;
  if (args.radix == 'n') return fmt::format("({})", Address('o', label));
  return fmt::format("{} ({})", Address(args.radix, offset), Address(args.radix, label));
}

void DumpStrings(Context& ctx, const Args& args, std::uint64_t shortest, JoinedInput& input) {
  std::string text;
  MemoryCharge charge;
  std::uint64_t offset = args.skip;
  const auto print = [&] {
    if (text.size() < shortest) return;
    if (args.radix != 'n') ctx.out.Print("{} ", Address(args.radix, offset - text.size()));
    ctx.out.WriteLine(text);
  };
  for (std::string_view block; !(block = input.Next(4096)).empty();) {
    charge.Set(text.size() + block.size());
    for (const char byte : block) {
      if (byte == '\0') print();
      if (IsPrintableByte(byte)) {
        text += byte;
      } else {
        text.clear();
      }
      ++offset;
    }
  }
  if (offset - args.skip == args.limit) print();
}

std::size_t BlockSize(Context& ctx, const Args& args) {
  std::size_t unit = 1;
  for (const OdFormat& format : args.formats) unit = std::max(unit, format.size);
  if (!args.width) return kUsualWidth;
  if (*args.width > kMostWidth) Die("a width over {} is not supported", kMostWidth);
  if (*args.width != 0 && *args.width % unit == 0) return *args.width;
  ctx.Warn("warning: invalid width {}; using {} instead", *args.width, unit);
  return unit;
}

void DumpBlocks(Context& ctx, const Args& args, JoinedInput& input) {
  const std::size_t size = BlockSize(ctx, args);
  std::size_t line_width = 0;
  for (const OdFormat& format : args.formats) {
    line_width = std::max(line_width, size / format.size * format.FieldWidth());
  }
  const MemoryCharge charge(size);
  std::string previous;
  bool starred = false;
  std::uint64_t offset = args.skip;
  for (std::string_view block; !(block = input.Next(size)).empty(); offset += block.size()) {
    if (!args.shows_duplicates && block == previous) {
      if (!std::exchange(starred, true)) ctx.out.WriteLine("*");
      continue;
    }
    starred = false;
    previous = block;
    std::string margin = LabelledAddress(args, offset);
    for (const OdFormat& format : args.formats) {
      CheckBudget();
      ctx.out.Write(margin);
      format.Write(ctx.out, block, size, line_width, args.order);
      ctx.out.Put('\n');
      if (&format != &args.formats.back()) margin.assign(Address(args.radix, 0).size(), ' ');
    }
  }
  if (args.radix != 'n' || args.label) ctx.out.WriteLine(LabelledAddress(args, offset));
}

int Run(Context& ctx, const Args& typed) {
  Args args = WithOldOperands(typed);
  if (args.shortest_string && !args.formats.empty()) {
    Die("no type may be specified when dumping strings");
  }
  if (args.formats.empty()) args.formats.emplace_back();
  JoinedInput input(ctx, args.files);
  if (!input.opened_any()) return 1;
  if (input.Skip(args.skip) < args.skip) Die("cannot skip past end of combined input");
  input.Limit(args.limit);
  if (args.shortest_string) {
    DumpStrings(ctx, args, *args.shortest_string, input);
  } else {
    DumpBlocks(ctx, args, input);
  }
  return input.failed() ? 1 : 0;
}

}  // namespace

Command Od() {
  using Text = std::string_view;
  return Spec<Args>("od", "[OPTION]... [FILE]...", "Dump the FILEs in octal or other formats.")
      .Value('A', "address-radix", "RADIX", SetRadix, "write offsets in base d, o or x, or n: none")
      .Value(
          kNoLetter, "endian", "ORDER",
          [](Args& a, Text text) {
            a.order = Choose<std::endian>(
                "--endian", text, {{"little", std::endian::little}, {"big", std::endian::big}});
          },
          "read numbers with the big or little end first")
      .Value(
          'j', "skip-bytes", "BYTES", [](Args& a, Text text) { a.skip = ParseBytes(a, 'j', text); },
          "skip BYTES first")
      .Value(
          'N', "read-bytes", "BYTES",
          [](Args& a, Text text) { a.limit = ParseBytes(a, 'N', text); }, "dump at most BYTES")
      .Value(
          'S', kNoName, "BYTES",
          [](Args& a, Text text) { a.shortest_string = ParseBytes(a, 'S', text); },
          "show the strings of at least BYTES that end in NUL")
      .OptionalValue(
          kNoLetter, "strings", "BYTES",
          [](Args& a, std::optional<Text> text) {
            a.shortest_string = ParseBytes(a, 'S', text.value_or("3"));
          },
          "the same as -S, by default with 3")
      .Value(
          't', "format", "TYPE",
          [](Args& a, Text text) {
            a.modern = true;
            OdFormat::Parse(text, a.formats);
          },
          "add output formats")
      .Flag(
          'v', "output-duplicates", [](Args& a) { a.modern = a.shows_duplicates = true; },
          "do not replace repeated lines with *")
      .OptionalValue(
          'w', "width", "BYTES",
          [](Args& a, std::optional<Text> text) {
            a.width = ParseBytes(a, 'w', text.value_or("32"));
          },
          "show BYTES on each line; 32 if omitted")
      .Flag(kNoLetter, "traditional", &Args::traditional, "take [FILE] [[+]OFFSET [[+]LABEL]]")
      .Flag('a', kNoName, AddFormat<'a', 1>, "-t a: named characters")
      .Flag('b', kNoName, AddFormat<'o', 1>, "-t o1: octal bytes")
      .Flag('c', kNoName, AddFormat<'c', 1>, "-t c: characters and escapes")
      .Flag('d', kNoName, AddFormat<'u', 2>, "-t u2")
      .Flag('D', kNoName, AddFormat<'u', 4>, "-t u4")
      .Flag('f', kNoName, AddFormat<'f', 4>, "-t f4")
      .Flag('F', kNoName, AddFormat<'f', 8>, "-t f8")
      .Also('e')
      .Flag('i', kNoName, AddFormat<'d', 4>, "-t d4")
      .Flag('l', kNoName, AddFormat<'d', 8>, "-t d8")
      .Also('I')
      .Also('L')
      .Flag('o', kNoName, AddFormat<'o', 2>, "-t o2, the default")
      .Also('B')
      .Flag('O', kNoName, AddFormat<'o', 4>, "-t o4")
      .Flag('s', kNoName, AddFormat<'d', 2>, "-t d2")
      .Flag('x', kNoName, AddFormat<'x', 2>, "-t x2")
      .Also('h')
      .Flag('X', kNoName, AddFormat<'x', 4>, "-t x4")
      .Also('H')
      .Operands(&Args::files, Role::kRead)
      .Details(
          "A TYPE is a (named characters), c (characters), or d (signed), u (unsigned), o "
          "(octal),\n"
          "x (hexadecimal) or f (floating point) with a size in bytes. A z after it adds the "
          "text.\n"
          "BYTES may start with 0x or 0, and end in b (512), K, M or G.")
      .Runs(Run);
}

}  // namespace shunt::commands
