#include <algorithm>
#include <array>
#include <utility>

#include "base/text/lines.h"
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

struct Spelling {
  std::array<char, 4> text;
  std::uint32_t size;
};

Spelling Spell(unsigned char byte, const Args& args) {
  std::string text;
  if (byte == '\t' ? args.show_tabs : args.show_nonprinting) {
    if (byte >= 0x80) text = "M-";
    byte &= 0x7F;
    const bool is_control = byte < ' ' || byte == 0x7F;
    if (is_control) text += '^';
    byte ^= is_control ? 0x40 : 0;
  }
  text += static_cast<char>(byte);
  Spelling spelling{.size = static_cast<std::uint32_t>(text.size())};
  text.copy(spelling.text.data(), text.size());
  return spelling;
}

// A line may go on from one file into the next.
class Decorator {
 public:
  Decorator(Output& out, const Args& args) : out_(out), args_(args) {
    for (unsigned byte = 0; args.marks() && byte < spellings_.size(); ++byte)
      spellings_[byte] = Spell(byte, args);
  }

  void Write(std::string_view bytes) {
    ForEachLine(bytes, '\n', [&](std::string_view part) {
      if (!within_line_ && !StartLine(part.empty())) return;
      args_.marks() ? WriteMarked(part) : out_.Write(part);
      within_line_ = part.end() == bytes.end();
      if (within_line_) return;
      if (std::exchange(holds_return_, false)) out_.Write("^M");
      if (args_.show_ends) out_.Put('$');
      out_.Put('\n');
    });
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
    std::size_t at = number_.size() - 2;
    for (; number_[at] == '9'; --at) number_[at] = '0';
    number_[at] = number_[at] == ' ' ? '1' : static_cast<char>(number_[at] + 1);
    number_start_ = std::min(number_start_, at);
    out_.Write(std::string_view(number_).substr(number_start_));
  }

  void WriteMarked(std::string_view part) {
    if (part.empty()) return;
    ReleaseReturn();
    // -E shows it only before a newline.
    holds_return_ = part.ends_with('\r') && args_.show_ends && !args_.show_nonprinting;
    part.remove_suffix(holds_return_ ? 1 : 0);
    while (!part.empty()) {
      char* end = shown_.data();
      const std::string_view some = part.substr(0, shown_.size() / sizeof(Spelling::text));
      for (const unsigned char byte : some) {
        std::ranges::copy(spellings_[byte].text, end);
        end += spellings_[byte].size;
      }
      out_.Write({shown_.data(), end});
      part.remove_prefix(some.size());
    }
  }

  Output& out_;
  const Args& args_;
  std::array<Spelling, 256> spellings_;  // Only if anything is marked.
  std::array<char, 1024> shown_;
  // It is counted up as text, with room in front for as many digits as it could ever need.
  std::string number_ = std::string(19, ' ') + "0\t";
  std::size_t number_start_ = number_.size() - 7;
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
  std::optional<Decorator> decorator;
  if (args.changes_anything()) decorator.emplace(ctx.out, args);
  int status = 0;
  const bool writes_file = ctx.out.stream().Info().is_regular();
  const int input_status = ForEachInput(ctx, args.files, [&](Reader& in, std::string_view name) {
    if (writes_file && FeedsItself(in.stream(), ctx.out.stream().Info())) {
      ctx.Warn("{}: input file is output file", QuoteIfNeeded(name));
      status = 1;
      return;
    }
    for (Chunk chunk; !(chunk = in.Take()).bytes.empty(); chunk = {}) {
      if (decorator) {
        decorator->Write(chunk.bytes);
        ctx.out.Flush();
      } else {
        ctx.out.Forward(chunk);
      }
    }
  });
  if (decorator) decorator->ReleaseReturn();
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
