#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool changes_anything() const { return number || number_nonblank || squeeze || marks(); }
  bool marks() const { return show_ends || show_tabs || show_nonprinting; }

  bool number = false;
  bool number_nonblank = false;
  bool squeeze = false;
  bool show_ends = false;
  bool show_tabs = false;
  bool show_nonprinting = false;
  std::vector<std::string> files;
};

// A line may go on from one file into the next.
class Decorator {
 public:
  Decorator(Output& out, const Args& args) : out_(out), args_(args) {}

  void Write(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, bytes.find('\n'));
      const bool ends_line = part.size() < bytes.size();
      bytes.remove_prefix(part.size() + (ends_line ? 1 : 0));
      if (!within_line_ && !StartLine(part.empty())) continue;
      WritePart(part);
      within_line_ = !ends_line;
      if (!ends_line) continue;
      if (std::exchange(holds_return_, false)) out_.Write("^M");
      out_.Write(args_.show_ends ? "$\n" : "\n");
    }
  }

  void ReleaseReturn() {
    if (std::exchange(holds_return_, false)) out_.Put('\r');
  }

 private:
  // False if the line is dropped.
  bool StartLine(bool empty) {
    if (std::exchange(after_empty_, empty) && empty && args_.squeeze) return false;
    if (args_.number_nonblank ? !empty : args_.number) WriteNumber();
    return true;
  }

  void WriteNumber() {
    constexpr std::string_view kPadding = "      ";
    const fmt::format_int digits(++number_);
    out_.Write(kPadding.substr(std::min(digits.size(), kPadding.size())));
    out_.WriteLine({digits.data(), digits.size()}, '\t');
  }

  void WritePart(std::string_view part) {
    if (!args_.marks()) return out_.Write(part);
    while (!part.empty()) {
      ReleaseReturn();
      const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
      const std::string_view plain(part.begin(), std::ranges::find_if_not(part, is_printable));
      const char byte = part.front();
      part.remove_prefix(std::max<std::size_t>(plain.size(), 1));
      if (!plain.empty()) {
        out_.Write(plain);
      } else if (byte == '\t') {
        out_.Write(args_.show_tabs ? "^I" : "\t");
      } else if (args_.show_nonprinting) {
        WriteVisibly(byte);
      } else if (byte == '\r' && args_.show_ends) {
        holds_return_ = true;  // -E shows it only before a newline.
      } else {
        out_.Put(byte);
      }
    }
  }

  void WriteVisibly(char byte) {
    if ((byte & 0x80) != 0) out_.Write("M-");
    const auto low = static_cast<char>(byte & 0x7F);
    const bool control = low < ' ' || low == 0x7F;
    if (control) out_.Put('^');
    out_.Put(control ? static_cast<char>(low ^ 0x40) : low);
  }

  Output& out_;
  const Args& args_;
  std::uint64_t number_ = 0;
  bool within_line_ = false;
  bool after_empty_ = false;
  bool holds_return_ = false;
};

// Copying a file onto its own end would never finish.
bool FeedsItself(Stream& in, const FileInfo& output) {
  if (!output.is_regular() || output.size == 0 || !in.Info().IsSameFile(output)) return false;
  return in.Seek(0, Stream::Whence::kCurrent).value_or(0) < output.size;
}

int Run(Context& ctx, const Args& args) {
  Decorator decorator(ctx.out, args);
  int status = 0;
  const bool writes_file = ctx.out.stream().Info().is_regular();
  const int input_status = ForEachInput(ctx, args.files, [&](Reader& in, std::string_view name) {
    if (writes_file && FeedsItself(in.stream(), ctx.out.stream().Info())) {
      ctx.Warn("{}: input file is output file", QuoteIfNeeded(name));
      status = 1;
      return;
    }
    for (Chunk chunk; !(chunk = in.Take()).bytes.empty(); chunk = {}) {
      if (args.changes_anything()) {
        decorator.Write(chunk.bytes);
        ctx.out.Flush();
      } else {
        ctx.out.Forward(chunk);
      }
    }
  });
  decorator.ReleaseReturn();
  return status | input_status;
}

}  // namespace

Command Cat() {
  return Spec<Args>("cat", "[OPTION]... [FILE]...", "Print each FILE in turn.")
      .Flag(
          'A', "show-all", [](Args& a) { a.show_nonprinting = a.show_ends = a.show_tabs = true; },
          "the same as -vET")
      .Flag('b', "number-nonblank", &Args::number_nonblank, "number the lines that are not empty")
      .Flag(
          'e', kNoName, [](Args& a) { a.show_nonprinting = a.show_ends = true; }, "the same as -vE")
      .Flag('E', "show-ends", &Args::show_ends, "put $ at the end of each line")
      .Flag('n', "number", &Args::number, "number every line")
      .Flag('s', "squeeze-blank", &Args::squeeze, "print one of each run of empty lines")
      .Flag(
          't', kNoName, [](Args& a) { a.show_nonprinting = a.show_tabs = true; }, "the same as -vT")
      .Flag('T', "show-tabs", &Args::show_tabs, "print tabs as ^I")
      .Implied('u', kNoName, "do not delay output, as always")
      .Flag('v', "show-nonprinting", &Args::show_nonprinting, "use ^ and M- for other bytes")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
