#include <algorithm>

#include "base/text/text.h"
#include "commands/bytes/hexdump_format.h"
#include "commands/bytes/joined_input.h"
#include "commands/bytes/notation.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Kind = HexdumpField::Kind;

struct Args {
  struct Source {
    std::string text;
    bool is_path = false;
  };

  std::vector<Source> formats;
  std::uint64_t skip = 0;
  std::uint64_t limit = UINT64_MAX;
  bool shows_duplicates = false;
  std::vector<std::string> files;
};

void AddRows(Args& args, std::string_view unit) {
  args.formats.push_back({R"("%07_Ax\n")"});
  args.formats.push_back({fmt::format(R"("%07_ax " {} "\n")", unit)});
}

void AddCanonical(Args& args) {
  args.formats.push_back({R"("%08_Ax\n")"});
  args.formats.push_back({R"("%08_ax " 8/1 " %02x" " " 8/1 " %02x")"});
  args.formats.push_back({R"("  |" 16/1 "%_p" "|\n")"});
}

std::uint64_t ParseAmount(std::string_view text, std::string_view what) {
  const auto count = ParseOffset(text, "kKmMgGtTPE");
  if (!count) Die("failed to parse {}: '{}': Invalid argument", what, text);
  return *count;
}

std::vector<HexdumpFormat> LoadFormats(Context& ctx, Args args) {
  if (args.formats.empty()) AddRows(args, R"(8/2 "%04x ")");
  std::vector<HexdumpFormat> formats;
  for (const Args::Source& source : args.formats) {
    if (!source.is_path) {
      formats.push_back(ParseHexdumpFormat(source.text));
      continue;
    }
    const Expected<std::string> text = ctx.files.ReadFile(source.text);
    if (!text) Die("can't read {}: {}", source.text, text.error().Message());
    RequireMemory(text->size() * sizeof(HexdumpField));
    for (const std::string_view line : Split(*text, '\n')) {
      if (!TrimSpace(line).starts_with('#')) formats.push_back(ParseHexdumpFormat(line));
    }
  }
  return formats;
}

// A last unit without a count repeats to fill the block. Returns the block's size.
std::size_t FitToBlock(std::vector<HexdumpFormat>& formats) {
  std::size_t size = 0;
  for (const HexdumpFormat& format : formats) size = std::max(size, BytesShown(format));
  for (HexdumpFormat& format : formats) {
    if (format.empty() || format.back().count_given || format.back().size == 0) continue;
    format.back().count += (size - BytesShown(format)) / format.back().size;
  }
  return size;
}

std::string NamedNotation(char byte) {
  if (IsPrintableByte(byte)) return {byte};
  const std::string_view name = ControlName(byte);
  return name.empty() ? fmt::format("{:x}", static_cast<unsigned char>(byte)) : std::string(name);
}

std::string TextOf(Kind kind, std::string_view bytes) {
  if (kind == Kind::kString) return std::string(bytes.substr(0, bytes.find('\0')));
  if (kind == Kind::kEscaped) return CharacterNotation(bytes.front());
  if (kind == Kind::kNamed) return NamedNotation(bytes.front());
  return {kind == Kind::kPrintable ? PrintableOrDot(bytes.front()) : bytes.front()};
}

// `rest` is what is left of the block, and starts at `offset`.
void WriteValue(Output& out, const HexdumpField& field, std::string_view rest,
                std::uint64_t offset) {
  std::string_view bytes = rest.substr(0, field.size);
  std::string padded;
  if (field.kind == Kind::kOffset) {
    WriteInteger(out, field.conversion, offset);
  } else if (field.kind == Kind::kInteger) {
    const bool is_signed = field.conversion.letter == 'd' || field.conversion.letter == 'i';
    const std::uint64_t value = LoadUnsigned(bytes);
    WriteInteger(out, field.conversion,
                 is_signed ? static_cast<std::uint64_t>(SignExtend(value, field.size)) : value);
  } else if (field.kind == Kind::kFloat) {
    WriteFloat(out, field.conversion,
               LoadFloat(padded.assign(bytes).append(field.size - bytes.size(), '\0')));
  } else {
    WriteString(out, field.conversion, TextOf(field.kind, bytes));
  }
}

// `at` is the position in the block, which starts at `offset`.
void WriteUnit(Output& out, const HexdumpUnit& unit, std::string_view block, std::uint64_t offset,
               std::size_t& at) {
  for (std::size_t round = 1; round <= unit.count; ++round) {
    if (round % 64 == 0) CheckBudget();
    for (const HexdumpField& field : unit.fields) {
      std::string_view text = field.text;
      const bool ends_repeats = field.kind == Kind::kNone && round > 1 && round == unit.count;
      if (ends_repeats && IsSpace(text.back())) text.remove_suffix(1);
      out.Write(text);
      if (field.kind == Kind::kNone) continue;
      if (at < block.size()) {
        WriteValue(out, field, block.substr(at), offset + at);
      } else {
        out.Repeat(' ', field.conversion.width);
      }
      at += field.size;
    }
  }
}

void WriteBlock(Output& out, const HexdumpFormat& format, std::string_view block,
                std::uint64_t offset) {
  std::size_t at = 0;
  for (const HexdumpUnit& unit : format) {
    if (unit.is_final) return;
    WriteUnit(out, unit, block, offset, at);
  }
}

void WriteEnd(Output& out, const std::vector<HexdumpFormat>& formats, std::uint64_t offset) {
  const HexdumpUnit* last = nullptr;
  for (const HexdumpFormat& format : formats) {
    for (const HexdumpUnit& unit : format) last = unit.is_final ? &unit : last;
  }
  if (last == nullptr || offset == 0) return;
  for (const HexdumpField& field : last->fields) {
    out.Write(field.text);
    if (field.kind == Kind::kOffset || field.kind == Kind::kFinalOffset)
      WriteInteger(out, field.conversion, offset);
  }
}

int Run(Context& ctx, const Args& args) {
  std::vector<HexdumpFormat> formats = LoadFormats(ctx, args);
  const std::size_t size = FitToBlock(formats);
  JoinedInput input(ctx, args.files);
  if (!input.opened_any()) Die("all input file arguments failed");
  std::uint64_t offset = input.Skip(args.skip);
  input.Limit(args.limit);
  const MemoryCharge charge(size);
  std::string previous;
  bool starred = false;
  for (std::string_view block; !(block = input.Next(size)).empty(); offset += block.size()) {
    CheckBudget();
    if (!args.shows_duplicates && block == previous) {
      if (!std::exchange(starred, true)) ctx.out.WriteLine("*");
      continue;
    }
    starred = false;
    previous = block;
    for (const HexdumpFormat& format : formats) WriteBlock(ctx.out, format, block, offset);
  }
  WriteEnd(ctx.out, formats, offset);
  return input.failed() ? 1 : 0;
}

}  // namespace

Command Hexdump() {
  using Text = std::string_view;
  return Spec<Args>("hexdump", "[OPTION]... [FILE]...",
                    "Dump the FILEs in hexadecimal or other formats.")
      .Flag(
          'b', "one-byte-octal", [](Args& a) { AddRows(a, R"(16/1 "%03o ")"); }, "bytes in octal")
      .Flag(
          'c', "one-byte-char", [](Args& a) { AddRows(a, R"(16/1 "%3_c ")"); }, "characters")
      .Flag('C', "canonical", AddCanonical, "bytes in hexadecimal, and as text")
      .Flag(
          'd', "two-bytes-decimal", [](Args& a) { AddRows(a, R"(8/2 "  %05u ")"); },
          "pairs in decimal")
      .Flag(
          'o', "two-bytes-octal", [](Args& a) { AddRows(a, R"(8/2 " %06o ")"); }, "pairs in octal")
      .Flag(
          'x', "two-bytes-hex", [](Args& a) { AddRows(a, R"(8/2 "   %04x ")"); },
          "pairs in hexadecimal")
      .Value(
          'e', "format", "FORMAT",
          [](Args& a, Text text) { a.formats.push_back({std::string(text)}); }, "add a format")
      .Value(
          'f', "format-file", "FILE",
          [](Args& a, Text path) { a.formats.push_back({std::string(path), true}); },
          "add a format for each line of FILE")
      .As(Role::kRead)
      .Value(
          'n', "length", "BYTES", [](Args& a, Text text) { a.limit = ParseAmount(text, "length"); },
          "dump at most BYTES")
      .Value(
          's', "skip", "BYTES", [](Args& a, Text text) { a.skip = ParseAmount(text, "offset"); },
          "skip BYTES first")
      .Flag('v', "no-squeezing", &Args::shows_duplicates, "do not replace repeated lines with *")
      .Operands(&Args::files, Role::kRead)
      .Details(
          "A FORMAT is a series of [COUNT][/BYTES] \"TEXT\". TEXT has the conversions of printf, "
          "and\n"
          "%_ad, %_ao and %_ax for the offset, %_Ad and so on for the final one, %_c for a "
          "character\n"
          "or its escape, %_p for a character or a dot, and %_u for a character or its name.")
      .Runs(Run);
}

}  // namespace shunt::commands
