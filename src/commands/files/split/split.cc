#include <algorithm>
#include <deque>

#include "base/text/text.h"
#include "commands/files/split/pieces.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using split::Piece;
using Text = std::string_view;

enum class Way { kLines, kBytes, kLineBytes, kByteChunks, kLineChunks, kRoundRobin };

struct Args : split::PieceOptions {
  std::optional<Way> way;
  std::uint64_t amount = 1000;
  std::uint64_t only = 0;  // The one chunk, from 1, that goes to stdout.
  char separator = '\n';
  bool elide_empty = false;
  std::vector<std::string> operands;
};

class Splitter {
 public:
  Splitter(Context& ctx, const Args& args, const StreamPtr& input)
      : ctx_(ctx),
        args_(args),
        in_(input),
        input_info_(input->Info()),
        names_(args, args.operands.size() > 1 ? args.operands[1] : "x",
               args.way >= Way::kByteChunks ? args.amount : 0) {}

  void Run() {
    switch (args_.way.value_or(Way::kLines)) {
      case Way::kLines: ByLines(); break;
      case Way::kBytes:
        while (CopyBytes(args_.amount)) EndPiece();
        break;
      case Way::kLineBytes: ByLineBytes(); break;
      case Way::kByteChunks:
      case Way::kLineChunks: IntoChunks(); break;
      case Way::kRoundRobin: Deal(); break;
    }
    EndPiece();
  }

 private:
  void ByLines() {
    std::uint64_t left = args_.amount;
    for (Text bytes; !(bytes = in_.Peek()).empty();) {
      std::size_t end = 0;
      while (left > 0 && end < bytes.size()) {
        const std::size_t found = bytes.find(args_.separator, end);
        end = found == Text::npos ? bytes.size() : found + 1;
        if (found != Text::npos) --left;
      }
      Pass(bytes.substr(0, end));
      if (left > 0) continue;
      EndPiece();
      left = args_.amount;
    }
  }

  void ByLineBytes() {
    std::uint64_t used = 0;
    for (Text lines; !(lines = in_.NextLines(args_.separator)).empty();) {
      while (lines.size() >= args_.amount - used) {
        const std::size_t last = lines.substr(0, args_.amount - used).rfind(args_.separator);
        const std::size_t size = last != Text::npos ? last + 1 : used == 0 ? args_.amount : 0;
        Write(lines.substr(0, size));
        lines.remove_prefix(size);
        EndPiece();
        used = 0;
      }
      if (!lines.empty()) Write(lines);
      used += lines.size();
    }
  }

  void IntoChunks() {
    const Expected<std::uint64_t> start = in_.stream().Seek(0, Stream::Whence::kCurrent);
    if (!start) Die("{}: cannot determine file size", QuoteIfNeeded(InputName()));
    const std::uint64_t size = input_info_.size - std::min(input_info_.size, *start);
    const std::uint64_t share = std::max<std::uint64_t>(size / args_.amount, 1);
    for (std::uint64_t number = 1; number <= args_.amount; ++number) {
      CheckBudget();
      discarding_ = args_.only != 0 && number != args_.only;
      const std::uint64_t end = number == args_.amount ? size : std::min(size, number * share);
      if (passed_ < end && CopyBytes(end - passed_) && args_.way == Way::kLineChunks) FinishLine();
      if (!piece_ && !args_.elide_empty && args_.only == 0) Begin(piece_);
      EndPiece();
      if (number == args_.only) break;
    }
  }

  void Deal() {
    std::deque<std::optional<Piece>> pieces;
    MemoryCharge charge;
    const auto add_piece = [&] {
      charge.Add(2 * sizeof(Piece));
      Begin(pieces.emplace_back());
    };
    for (std::uint64_t turn = 0; const auto line = in_.NextLine(args_.separator);
         turn = (turn + 1) % args_.amount) {
      if (args_.only != 0 && turn + 1 != args_.only) continue;
      std::string whole(*line);
      if (!in_.missing_delimiter()) whole += args_.separator;
      if (args_.only == 0 && turn == pieces.size()) add_piece();
      args_.only != 0 ? ctx_.out.Write(whole) : pieces[turn]->Write(whole);
    }
    while (args_.only == 0 && !args_.elide_empty && pieces.size() < args_.amount) add_piece();
    for (std::optional<Piece>& piece : pieces) piece->Close();
  }

  // False if the input ends first.
  bool CopyBytes(std::uint64_t count) {
    for (Text bytes; count > 0 && !(bytes = in_.Peek().substr(0, count)).empty();
         count -= bytes.size()) {
      Pass(bytes);
    }
    return count == 0;
  }

  void FinishLine() {
    for (Text bytes; last_byte_ != args_.separator && !(bytes = in_.Peek()).empty();) {
      Pass(bytes.substr(0, std::min(bytes.find(args_.separator), bytes.size()) + 1));
    }
  }

  // For the start of what Peek() has returned.
  void Pass(Text bytes) {
    if (!discarding_) Write(bytes);
    last_byte_ = bytes.back();
    passed_ += bytes.size();
    in_.Consume(bytes.size());
  }

  void Write(Text bytes) {
    if (args_.only != 0) return ctx_.out.Write(bytes);
    if (!piece_) Begin(piece_);
    piece_->Write(bytes);
  }

  void Begin(std::optional<Piece>& piece) {
    CheckBudget();
    std::string name = names_.Next();
    if (!args_.filter && ctx_.files.Stat(name).value_or(FileInfo()).IsSameFile(input_info_)) {
      Die("{} would overwrite input; aborting", QuoteName(name));
    }
    piece.emplace(ctx_, args_, std::move(name));
  }

  void EndPiece() {
    if (piece_) piece_->Close();
    piece_.reset();
  }

  Text InputName() const { return args_.operands.empty() ? Text("-") : args_.operands.front(); }

  Context& ctx_;
  const Args& args_;
  Reader in_;
  const FileInfo input_info_;
  split::Namer names_;

  std::optional<Piece> piece_;
  std::uint64_t passed_ = 0;
  char last_byte_ = '\0';
  bool discarding_ = false;
};

int Run(Context& ctx, const Args& args) {
  if (args.operands.size() > 2) DieWithUsage("extra operand {}", QuoteValue(args.operands[2]));
  if (args.only != 0 && args.filter)
    DieWithUsage("--filter does not process a chunk extracted to stdout");
  const std::string path = args.operands.empty() ? "-" : args.operands.front();
  const Expected<StreamPtr> input = ctx.OpenInput(path);
  if (!input) Die("cannot open {} for reading: {}", QuoteName(path), input.error().Message());
  if ((*input)->Info().is_directory()) Die("{}: Is a directory", QuoteIfNeeded(path));
  Splitter(ctx, args, *input).Run();
  return 0;
}

void SetWay(Args& args, Way way, std::uint64_t amount) {
  if (args.way) DieWithUsage("cannot split in more than one way");
  args.way = way;
  args.amount = amount;
}

void SetLines(Args& args, Text text) {
  SetWay(args, Way::kLines, ParseCountOrDie(text, "invalid number of lines", kNoSuffixes, {1}));
}

template <Way ByBytes>
void SetBytes(Args& args, Text text) {
  SetWay(args, ByBytes, ParseCountOrDie(text, "invalid number of bytes", kSizeSuffixes, {1}));
}

void SetChunks(Args& args, Text text) {
  const Way way = text.starts_with("l/")   ? Way::kLineChunks
                  : text.starts_with("r/") ? Way::kRoundRobin
                                           : Way::kByteChunks;
  text.remove_prefix(way == Way::kByteChunks ? 0 : 2);
  const std::size_t slash = text.find('/');
  SetWay(args, way,
         ParseCountOrDie(text.substr(slash + 1), "invalid number of chunks", kNoSuffixes, {1}));
  if (slash == Text::npos) return;
  args.only =
      ParseCountOrDie(text.substr(0, slash), "invalid chunk number", kNoSuffixes, {1, args.amount});
}

void SetSuffixLength(Args& args, Text text) {
  constexpr std::size_t kLongestName = 255;
  args.suffix_length =
      ParseCountOrDie(text, "invalid suffix length", kNoSuffixes, {0, kLongestName});
}

template <bool Hex>
void SetNumeric(Args& args, std::optional<Text> first) {
  args.alphabet = Hex ? split::kHexDigits : split::kDigits;
  if (!first) return;
  if (first->find_first_not_of(args.alphabet) != Text::npos) {
    DieWithUsage("{}: invalid start value for {} suffix", QuoteValue(*first),
                 Hex ? "hexadecimal" : "numerical");
  }
  args.first_suffix = first->substr(std::min(first->find_first_not_of('0'), first->size()));
}

void SetEnding(Args& args, Text text) {
  if (text.contains('/'))
    DieWithUsage("invalid suffix {}, contains directory separator", QuoteValue(text));
  args.ending = text;
}

void SetSeparator(Args& args, Text text) {
  if (text.empty()) Die("empty record separator");
  if (text.size() > 1 && text != "\\0") Die("multi-character separator {}", QuoteValue(text));
  args.separator = text.size() == 1 ? text.front() : '\0';
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.operands.empty()) usage.reads.push_back(args.operands.front());
  if (args.filter) {
    usage.scripts.push_back(*args.filter);
  } else if (args.only == 0) {
    usage.writes.push_back(args.operands.size() > 1 ? args.operands[1] : "x");
  }
}

}  // namespace

Command Split() {
  return Spec<Args>(
             "split", "[OPTION]... [FILE [PREFIX]]",
             "Cut FILE into pieces called PREFIXaa, PREFIXab and so on. PREFIX is x by default.")
      .Value('l', "lines", "N", SetLines, "put N lines in a piece (1000 by default)")
      .AlsoAsDashNumber()
      .Value('b', "bytes", "SIZE", SetBytes<Way::kBytes>, "put SIZE bytes in a piece")
      .Value('C', "line-bytes", "SIZE", SetBytes<Way::kLineBytes>, "as -b, but keep lines whole")
      .Value('n', "number", "CHUNKS", SetChunks,
             "N pieces; l/N keeps lines whole; r/N deals them out; K/N prints the Kth")
      .Value('a', "suffix-length", "N", SetSuffixLength, "make suffixes N characters long")
      .Value(kNoLetter, "additional-suffix", "TEXT", SetEnding, "end each name with TEXT")
      .Flag(
          'd', kNoName, [](Args& args) { SetNumeric<false>(args, {}); }, "use decimal suffixes")
      .OptionalValue(kNoLetter, "numeric-suffixes", "FROM", SetNumeric<false>, "as -d, from FROM")
      .Flag(
          'x', kNoName, [](Args& args) { SetNumeric<true>(args, {}); }, "use hexadecimal suffixes")
      .OptionalValue(kNoLetter, "hex-suffixes", "FROM", SetNumeric<true>, "as -x, from FROM")
      .Flag('e', "elide-empty-files", &Args::elide_empty, "with -n, make no empty pieces")
      .Value(
          kNoLetter, "filter", "COMMAND", [](Args& args, Text text) { args.filter = text; },
          "give each piece to COMMAND, with its name in $FILE")
      .Value('t', "separator", "CHAR", SetSeparator, "lines end with CHAR; \\0 is NUL")
      .Implied('u', "unbuffered", "write to files at once, as always")
      .Flag(kNoLetter, "verbose", &Args::verbose, "name each piece")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
