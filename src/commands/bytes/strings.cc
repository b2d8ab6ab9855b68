#include "base/text/text.h"
#include "commands/bytes/notation.h"
#include "commands/bytes/pieces.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::uint64_t shortest = 4;
  char radix = '\0';
  char encoding = 's';
  bool print_name = false;
  bool all_space = false;
  std::string separator = "\n";
  std::vector<std::string> files;
};

void SetShortest(Args& args, std::string_view text) {
  const auto count = ParseOffset(text, kNoSuffixes);
  if (!count) Die("invalid integer argument {}", text);
  if (*count == 0) Die("invalid minimum string length 0");
  args.shortest = *count;
}

char OneOf(std::string_view letters, std::string_view text, std::string_view what) {
  if (text.size() != 1 || !letters.contains(text)) DieWithUsage("invalid {} '{}'", what, text);
  return text.front();
}

// Prints the runs of text in one file.
class Scanner {
 public:
  Scanner(const Args& args, std::string_view name, Output& out)
      : args_(args), name_(name), out_(out) {
    if (args.encoding == 'b' || args.encoding == 'l') unit_ = 2;
    if (args.encoding == 'B' || args.encoding == 'L') unit_ = 4;
    if (args.encoding == 'b' || args.encoding == 'B') order_ = std::endian::big;
    for (std::size_t byte = 0; byte < is_text_.size(); ++byte)
      is_text_[byte] = IsText(byte) ? 1 : 0;
  }

  void Scan(Reader& in) {
    std::string bytes;
    for (std::string_view piece; !(piece = NextPiece(in)).empty();) {
      bytes += piece;
      charge_.Set(held_.size() + bytes.size());
      std::size_t at = 0;
      while (at + unit_ <= bytes.size()) {
        if (unit_ == 1 && held_.empty() && !printing_) at = SkipShortRuns(bytes, at);
        const std::uint64_t code = LoadUnsigned({bytes.data() + at, unit_}, order_);
        if (IsText(code)) {
          at += unit_;
          Extend(static_cast<char>(code), offset_ + at);
        } else {
          ++at;  // Wide characters need not be aligned.
          EndRun();
        }
      }
      bytes.erase(0, at);
      offset_ += at;
    }
    EndRun();
  }

 private:
  bool IsText(std::uint64_t code) const {
    if (code >= 0x80) return code <= 0xff && args_.encoding == 'S';
    const auto c = static_cast<char>(code);
    return IsPrintableByte(c) || c == '\t' || (args_.all_space && IsSpace(c));
  }

  // Without a branch for each byte, which random ones would defeat. It stops before the end.
  std::size_t SkipShortRuns(std::string_view bytes, std::size_t at) const {
    std::size_t run = 0;
    for (; at + 1 < bytes.size() && run < args_.shortest; ++at)
      run = (run + 1) * is_text_[static_cast<unsigned char>(bytes[at])];
    return at - run;
  }

  void Extend(char c, std::uint64_t end) {
    if (printing_) return out_.Put(c);
    held_ += c;
    if (held_.size() < args_.shortest) return;
    printing_ = true;
    if (args_.print_name) out_.Print("{}: ", name_);
    const std::uint64_t start = end - (held_.size() * unit_);
    if (args_.radix == 'd') out_.Print("{:7} ", start);
    if (args_.radix == 'o') out_.Print("{:7o} ", start);
    if (args_.radix == 'x') out_.Print("{:7x} ", start);
    out_.Write(held_);
  }

  void EndRun() {
    if (std::exchange(printing_, false)) out_.Write(args_.separator);
    held_.clear();
  }

  const Args& args_;
  const std::string_view name_;
  Output& out_;
  std::size_t unit_ = 1;
  std::endian order_ = std::endian::little;
  std::uint64_t offset_ = 0;
  std::string held_;  // The start of the run, until it is long enough.
  MemoryCharge charge_;
  std::array<std::uint8_t, 256> is_text_{};
  bool printing_ = false;
};

bool ScanFile(Context& ctx, const Args& args, const std::string& path) {
  const bool is_stdin = path == "-";
  Expected<StreamPtr> stream = ctx.OpenInput(path);
  if (!stream && stream.error().code == ENOENT) {
    ctx.Warn("'{}': No such file", path);
  } else if (!stream) {
    ctx.Warn("{}: {}", path, stream.error().Message());
  } else if ((*stream)->Info().is_directory()) {
    ctx.Warn("Warning: '{}' is a directory", path);
  } else {
    Reader in(std::move(*stream));
    Scanner(args, is_stdin ? "{standard input}" : std::string_view(path), ctx.out).Scan(in);
    return true;
  }
  return false;
}

int Run(Context& ctx, const Args& args) {
  bool succeeded = !args.files.empty() || ScanFile(ctx, args, "-");
  for (const std::string& path : args.files) succeeded &= ScanFile(ctx, args, path);
  return succeeded ? 0 : 1;
}

}  // namespace

Command Strings() {
  using Text = std::string_view;
  return Spec<Args>("strings", "[OPTION]... [FILE]...", "Print the runs of text in each FILE.")
      .Implied('a', "all", "scan the whole file, as always")
      .Value(
          'e', "encoding", "LETTER",
          [](Args& a, Text text) { a.encoding = OneOf("sSblBL", text, "encoding"); },
          "s: 7 bits; S: 8; b or l: 16, big or little end first; B or L: 32")
      .Flag('f', "print-file-name", &Args::print_name, "print the file's name before each")
      .Value('n', "bytes", "NUM", SetShortest,
             "print runs of at least NUM characters; by default 4")
      .AlsoAsDashNumber()
      .Flag('o', kNoName, &Args::radix, 'o', "the same as -t o")
      .Value('s', "output-separator", "TEXT", &Args::separator, "end each with TEXT, not a newline")
      .Value(
          't', "radix", "RADIX", [](Args& a, Text text) { a.radix = OneOf("dox", text, "radix"); },
          "print the offset of each in base d, o or x")
      .Flag('w', "include-all-whitespace", &Args::all_space, "count line breaks as text too")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
