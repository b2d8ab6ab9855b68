#include "commands/bytes/xxd.h"

#include <algorithm>

#include "base/text/text.h"
#include "commands/bytes/joined_input.h"
#include "commands/bytes/notation.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Args = XxdArgs;
using Style = Args::Style;

constexpr std::int64_t kMostColumns = 256;
constexpr int kCannotRead = 2;
constexpr int kCannotWrite = 3;
constexpr int kCannotSeek = 4;
constexpr int kCannotRevert = 255;

// An option is known by its first letter alone: -p, -ps, -plain and --plain are the same.
void RewriteOptions(std::vector<std::string>& words) {
  static constexpr std::array<std::string_view, 7> kValued{"-cols",   "-group", "-len", "-name",
                                                           "-offset", "-seek",  "-skip"};
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string& word = words[i];
    if (word.size() < 2 || word[0] != '-' || word == "--" || word == "--help" ||
        word == "--version")
      return;
    if (word[1] == '-') word.erase(0, 1);
    if (word.starts_with("-capitalize")) word = "-C";
    if (word[1] == 'h' || word[1] == 'v') word = word[1] == 'h' ? "--help" : "--version";
    if (word[1] == '-') return;
    const bool takes_value = std::string_view("cglnos").contains(word[1]);
    if (!takes_value ||
        std::ranges::any_of(kValued, [&](auto name) { return word.starts_with(name); })) {
      word.resize(2);
    }
    if (takes_value && word.size() == 2) ++i;
  }
}

std::int64_t ParseNumber(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto size = ParseOffset(text.substr(negative ? 1 : 0), kNoSuffixes);
  if (!size || *size > INT64_MAX) Die("invalid number '{}'", text);
  return static_cast<std::int64_t>(*size) * (negative ? -1 : 1);
}

std::int64_t ParseSigned(std::string_view text) {
  return ParseNumber(text.substr(text.starts_with('+') ? 1 : 0));
}

std::size_t Columns(const Args& args) {
  const bool plain = args.style == Style::kPlain;
  const bool include = args.style == Style::kInclude;
  const std::int64_t columns = args.columns.value_or(0);
  if (columns < 0 || (columns > kMostColumns && !plain && !include)) {
    Die("invalid number of columns (max. {}).", kMostColumns);
  }
  if (columns > 0) return static_cast<std::size_t>(columns);
  if (plain) return args.columns ? SIZE_MAX : 30;
  if (include) return 12;
  return args.style == Style::kBits ? 6 : 16;
}

// Returns the offset of the first byte to show.
std::uint64_t SeekInput(const Args& args, Reader& in) {
  if (args.seek == 0 && !args.seeks_from_here) return 0;
  using enum Stream::Whence;
  const Stream::Whence absolute = args.seek < 0 ? kEnd : kStart;
  if (const auto position =
          in.stream().Seek(args.seek, args.seeks_from_here ? kCurrent : absolute)) {
    return *position;
  }
  const auto count = static_cast<std::uint64_t>(args.seek);
  if (args.seek < 0 || SkipBytes(in, count) < count)
    throw CommandError{"Sorry, cannot seek.", kCannotSeek};
  return count;
}

class Dumper {
 public:
  Dumper(const Args& args, std::size_t columns, Reader& in, Output& out)
      : args_(args),
        columns_(columns),
        in_(in),
        out_(out),
        digits_(args.upper_case ? "0123456789ABCDEF" : "0123456789abcdef"),
        left_(static_cast<std::uint64_t>(args.length)),
        offset_(SeekInput(args, in) + static_cast<std::uint64_t>(args.shown_offset)) {}

  void Plain() {
    std::size_t column = 0;
    for (std::string_view bytes; !(bytes = Next(kBlock)).empty();) {
      for (const char byte : bytes) {
        PutHex(byte);
        if (++column < columns_) continue;
        out_.Put('\n');
        column = 0;
      }
    }
    if (column != 0 || columns_ == SIZE_MAX) out_.Put('\n');
  }

  void Include(const std::optional<std::string>& name) {
    if (name) out_.Print("unsigned char {}[] = {{\n", Identifier(*name));
    std::uint64_t count = 0;
    for (std::string_view bytes; !(bytes = Next(kBlock)).empty();) {
      for (const char byte : bytes) {
        if (count != 0) out_.Put(',');
        if (count % columns_ == 0) out_.Write(count == 0 ? " " : "\n ");
        out_.Write(args_.upper_case ? " 0X" : " 0x");
        PutHex(byte);
        ++count;
      }
    }
    if (count != 0) out_.Put('\n');
    if (name) out_.Print("}};\nunsigned int {} = {};\n", Identifier(*name + "_len"), count);
  }

  void Table() {
    group_ = GroupSize();
    std::uint64_t blank_rows = 0;  // Just before this one. Only the first is printed at once.
    for (std::string_view bytes; !(bytes = Next(columns_)).empty(); offset_ += bytes.size()) {
      const bool blank = args_.autoskip && bytes.size() == columns_ &&
                         bytes.find_first_not_of('\0') == std::string_view::npos;
      if (blank && blank_rows++ > 0) continue;
      if (!blank && blank_rows > 0) BlankRows(std::exchange(blank_rows, 0) - 1, offset_);
      Row(offset_, bytes);
    }
    if (blank_rows < 2) return;
    BlankRows(blank_rows - 2, offset_ - columns_);
    BlankRows(1, offset_);
  }

 private:
  static constexpr std::size_t kBlock = 4096;

  std::string_view Next(std::size_t most) {
    CheckBudget();
    if (left_ == 0) return {};
    const std::string_view bytes = in_.NextBytes(std::min<std::uint64_t>(most, left_));
    left_ -= bytes.size();
    return bytes;
  }

  void PutHex(char byte) {
    out_.Put(digits_[static_cast<unsigned char>(byte) / 16]);
    out_.Put(digits_[static_cast<unsigned char>(byte) % 16]);
  }

  std::string Identifier(std::string name) const {
    for (char& c : name) {
      if (!IsAlnum(c)) c = '_';
      if (args_.capitalize && IsAlpha(c)) c &= ~0x20;
    }
    return IsDigit(name[0]) ? "__" + name : name;
  }

  std::size_t GroupSize() const {
    auto group = static_cast<std::size_t>(args_.group);
    const bool swapped = args_.style == Style::kLittleEndian;
    if (args_.group < 0) group = swapped ? 4 : 2;
    if (args_.group < 0 && args_.style == Style::kBits) group = 1;
    if (group == 0 || group > columns_) group = columns_;
    if (swapped && !std::has_single_bit(group))
      Die("number of octets per group must be a power of 2 with -e.");
    return group;
  }

  // Stands for `count` rows of NULs that end at `end`.
  void BlankRows(std::uint64_t count, std::uint64_t end) {
    if (count == 1) Row(end - columns_, std::string(columns_, '\0'));
    if (count > 1) out_.WriteLine("*");
  }

  void Row(std::uint64_t offset, std::string_view bytes) {
    const std::size_t width = args_.style == Style::kBits ? 8 : 2;
    const std::size_t mirror = args_.style == Style::kLittleEndian ? group_ - 1 : 0;
    const std::size_t last = (columns_ - 1) | mirror;
    const std::size_t text_start = ((last + 1) * width) + (last / group_) + 2;
    row_.assign(text_start + bytes.size(), ' ');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const auto byte = static_cast<unsigned char>(bytes[i]);
      char* const field = &row_[((i ^ mirror) * width) + (i / group_)];
      if (width == 2) {
        field[0] = digits_[byte / 16];
        field[1] = digits_[byte % 16];
      } else {
        for (std::size_t bit = 0; bit < width; ++bit) field[bit] = digits_[(byte >> (7 - bit)) % 2];
      }
      row_[text_start + i] = PrintableOrDot(bytes[i]);
    }
    if (args_.decimal) {
      out_.Print("{:08}: ", offset);
    } else {
      out_.Print("{:08x}: ", offset);
    }
    out_.WriteLine(row_);
  }

  const Args& args_;
  const std::size_t columns_;
  Reader& in_;
  Output& out_;
  const char* const digits_;
  std::uint64_t left_;
  std::uint64_t offset_;
  std::size_t group_ = 1;
  std::string row_;
};

bool Names(const Args& args, std::size_t index) {
  return index < args.files.size() && args.files[index] != "-";
}

void Convert(const Args& args, std::size_t columns, Reader& in, Output& out) {
  if (args.reverse) {
    if (args.style == Style::kHex || args.style == Style::kPlain)
      return UndoDump(args, columns, in, out);
    throw CommandError{"Sorry, cannot revert this type of hexdump", kCannotRevert};
  }
  Dumper dumper(args, columns, in, out);
  if (args.style == Style::kPlain) return dumper.Plain();
  if (args.style != Style::kInclude) return dumper.Table();
  dumper.Include(!args.variable && Names(args, 0) ? args.files[0] : args.variable);
}

StreamPtr Opened(Expected<StreamPtr> stream, std::string_view path, int status) {
  if (!stream) throw CommandError{fmt::format("{}: {}", path, stream.error().Message()), status};
  return std::move(*stream);
}

int Run(Context& ctx, const Args& args) {
  if (args.files.size() > 2) DieWithUsage("extra operand '{}'", args.files[2]);
  const std::size_t columns = Columns(args);
  const std::string source = Names(args, 0) ? args.files[0] : "-";
  Reader in(Opened(ctx.OpenInput(source), source, kCannotRead));
  if (in.stream().Info().is_directory()) throw CommandError{"Is a directory", kCannotRead};
  if (!Names(args, 1)) {
    Convert(args, columns, in, ctx.out);
    return 0;
  }
  const OpenMode mode{.write = true, .create = true, .truncate = !args.reverse};
  Output out(Opened(ctx.files.Open(args.files[1], mode), args.files[1], kCannotWrite));
  Convert(args, columns, in, out);
  out.Close();
  return 0;
}

void Inspect(const Args& args, Usage& usage) {
  if (Names(args, 0)) usage.reads.push_back(args.files[0]);
  if (Names(args, 1)) usage.writes.push_back(args.files[1]);
}

}  // namespace

Command Xxd() {
  using Text = std::string_view;
  return Spec<Args>("xxd", "[OPTION]... [INPUT [OUTPUT]]", "Make a hexadecimal dump, or undo one.")
      .Flag(
          'a', kNoName, [](Args& a) { a.autoskip = !a.autoskip; }, "replace rows of NULs with *")
      .Flag('b', kNoName, &Args::style, Style::kBits, "show bits")
      .Value(
          'c', kNoName, "NUM", [](Args& a, Text text) { a.columns = ParseSigned(text); },
          "show NUM bytes in a row")
      .Flag('C', kNoName, &Args::capitalize, "with -i, name the variables in capitals")
      .Flag('d', kNoName, &Args::decimal, "show offsets in decimal")
      .Flag('e', kNoName, &Args::style, Style::kLittleEndian,
            "show groups as little-endian numbers")
      .Value(
          'g', kNoName, "NUM", [](Args& a, Text text) { a.group = ParseSigned(text); },
          "make groups of NUM bytes")
      .Flag('i', kNoName, &Args::style, Style::kInclude, "write an array in C")
      .Value(
          'l', kNoName, "NUM", [](Args& a, Text text) { a.length = ParseSigned(text); },
          "stop after NUM bytes")
      .Value('n', kNoName, "NAME", &Args::variable, "with -i, the name of the array")
      .Value(
          'o', kNoName, "NUM", [](Args& a, Text text) { a.shown_offset = ParseSigned(text); },
          "add NUM to the offsets shown")
      .Flag('p', kNoName, &Args::style, Style::kPlain, "write only the digits")
      .Flag('r', kNoName, &Args::reverse, "turn a dump into bytes, patching OUTPUT in place")
      .Value(
          's', kNoName, "[+][-]NUM",
          [](Args& a, Text text) {
            a.seeks_from_here = text.starts_with('+');
            a.seek = ParseSigned(text);
          },
          "start at this offset, which - counts from the end; with -r, add it")
      .Flag('u', kNoName, &Args::upper_case, "use upper-case digits")
      .Operands(&Args::files, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Rewrite(RewriteOptions)
      .Inspect(Inspect)
      .Details("Each option is a word of its own: -r -p, not -rp.")
      .Runs(Run);
}

}  // namespace shunt::commands
