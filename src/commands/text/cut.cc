#include <algorithm>

#include "base/io/shared_work.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "toolkit/inputs.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::string> list;
  bool by_field = false;
  bool complement = false;
  bool delimited_only = false;
  char line_end = '\n';
  std::optional<std::string> delimiter;
  std::optional<std::string> output_delimiter;
  std::vector<std::string> files;
};

// From 0, without `end`.
struct Range {
  auto operator<=>(const Range&) const = default;

  std::size_t begin;
  std::size_t end;
};

template <bool kByField>
void SetList(Args& args, std::string_view list) {
  if (args.list) DieWithUsage("only one list may be specified");
  args.list = list;
  args.by_field = kByField;
}

// `rest` is the list from this range on, which a complaint quotes.
Range ParseRange(std::string_view text, std::string_view rest, bool by_field) {
  const std::size_t dash = text.find('-');
  const std::size_t stray = text.find_first_not_of("0123456789-");
  if (dash != text.rfind('-') && text.find('-', dash + 1) < stray)
    DieWithUsage("invalid {} range", by_field ? "field" : "byte or character");
  if (stray != std::string_view::npos) {
    DieWithUsage("invalid {} {}", by_field ? "field value" : "byte/character position",
                 QuoteValue(rest.substr(stray)));
  }
  if (text == "-") DieWithUsage("invalid range with no endpoint: -");
  const auto number = [&](std::string_view digits, std::size_t missing) {
    const std::size_t value =
        digits.empty() ? missing : ParseInteger<std::size_t>(digits).value_or(SIZE_MAX);
    if (value == SIZE_MAX && !digits.empty()) {
      DieWithUsage("{} {} is too large", by_field ? "field number" : "byte/character offset",
                   QuoteValue(digits));
    }
    return value;
  };
  const std::size_t first = number(text.substr(0, dash), text.empty() ? 0 : 1);
  const std::size_t last =
      dash == std::string_view::npos ? first : number(text.substr(dash + 1), SIZE_MAX);
  if (first == 0)
    DieWithUsage("{} are numbered from 1", by_field ? "fields" : "byte/character positions");
  if (last < first) DieWithUsage("invalid decreasing range");
  return {first - 1, last};
}

std::vector<Range> ParseList(const Args& args) {
  std::vector<Range> listed;
  for (std::string_view rest = *args.list;;) {
    const std::size_t end = rest.find_first_of(", \t");
    listed.push_back(ParseRange(rest.substr(0, end), rest, args.by_field));
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + 1);
  }
  std::ranges::sort(listed);
  // Ranges that only touch stay apart, since an output delimiter goes between them.
  std::vector<Range> ranges;
  for (const Range& range : listed) {
    if (ranges.empty() || range.begin >= ranges.back().end) ranges.push_back(range);
    ranges.back().end = std::max(ranges.back().end, range.end);
  }
  if (!args.complement) return ranges;
  std::vector<Range> others;
  std::size_t begin = 0;
  ranges.push_back({SIZE_MAX, SIZE_MAX});
  for (const Range& range : ranges) {
    if (begin < range.begin) others.push_back({begin, range.begin});
    begin = range.end;
  }
  return others;
}

class Cutter {
 public:
  Cutter(Output& out, const Args& args, std::span<const Range> ranges)
      : out_(out), args_(args), ranges_(ranges), delimiter_(args.delimiter.value_or("\t")[0]) {
    if (args.by_field) between_ = delimiter_;
    if (args.output_delimiter)
      between_ = args.output_delimiter->empty() ? std::string(1, '\0') : *args.output_delimiter;
  }

  void CutLines(std::string_view block) {
    block_end_ = block.data() + block.size();
    ForEachLine(block, args_.line_end, [this](std::string_view line) {
      args_.by_field ? CutFields(line) : CutBytes(line);
    });
  }

  // Lines are the fields of one record.
  void CutWhole(std::string_view text) {
    if (text.empty()) return;
    block_end_ = text.data() + text.size();
    const bool is_delimited = text.ends_with(delimiter_);
    CutFields(text.substr(0, text.size() - (is_delimited ? 1 : 0)), is_delimited);
  }

 private:
  void CutBytes(std::string_view line) {
    for (const Range& range : ranges_) {
      if (range.begin >= line.size()) break;
      if (&range != ranges_.data()) out_.Write(between_);
      out_.Write(line.substr(range.begin, range.end - range.begin));
    }
    out_.Put(args_.line_end);
  }

  void CutFields(std::string_view line, bool is_delimited = false) {
    // Fields are short, so one comparison finds the ends of several.
    std::size_t compared = 0;
    std::uint32_t marks = 0;
    const auto next_end = [&](std::size_t from) {
      while (marks == 0 && compared < line.size() &&
             line.data() + compared + kLaneCount <= block_end_) {
        marks = PortableLanes::Equal(line.data() + compared, delimiter_);
        compared += kLaneCount;
      }
      if (marks == 0) return line.find(delimiter_, std::max(from, compared));
      const std::size_t at = compared - kLaneCount + std::countr_zero(marks);
      marks &= marks - 1;
      return at < line.size() ? at : std::string_view::npos;
    };
    std::size_t start = 0;
    std::size_t end = next_end(0);
    if (end == std::string_view::npos && !is_delimited) {
      if (!args_.delimited_only) out_.WriteLine(line, args_.line_end);
      return;
    }
    const Range* range = ranges_.data();
    const Range* const last = range + ranges_.size();
    for (std::size_t field = 0; range != last; ++field) {
      if (field >= range->begin) {
        if (field != ranges_.front().begin) out_.Write(between_);
        out_.Write(line.substr(start, end - start));
        if (field + 1 == range->end && ++range == last) break;
      }
      if (end == std::string_view::npos) break;
      start = end + 1;
      end = next_end(start);
    }
    out_.Put(args_.line_end);
  }

  Output& out_;
  const Args& args_;
  const std::span<const Range> ranges_;
  const char delimiter_;
  std::string between_;
  const char* block_end_ = nullptr;  // Of the bytes that may be read past a line.
};

int Run(Context& ctx, const Args& args) {
  if (args.delimiter && args.delimiter->size() > 1)
    DieWithUsage("the delimiter must be a single character");
  if (!args.list) DieWithUsage("you must specify a list of bytes, characters, or fields");
  if (!args.by_field && args.delimiter)
    DieWithUsage("an input delimiter may be specified only when operating on fields");
  if (!args.by_field && args.delimited_only)
    DieWithUsage("suppressing non-delimited lines makes sense\n\tonly when operating on fields");
  const std::vector<Range> ranges = ParseList(args);
  return ForEachInput(ctx, args.files, [&](Reader& in, std::string_view /*name*/) {
    if (args.by_field && args.delimiter.value_or("\t")[0] == args.line_end)
      return Cutter(ctx.out, args, ranges).CutWhole(in.ReadAll());
    TransformLines(in, args.line_end, ctx.out, [&](std::string_view lines, Output& out) {
      Cutter(out, args, ranges).CutLines(lines);
    });
  });
}

}  // namespace

Command Cut() {
  return Spec<Args>("cut", "OPTION... [FILE]...", "Print some bytes or fields of each line.")
      .Details("LIST holds ranges N, N-M, N- and -M, which count from 1, with commas between them.")
      .Value('b', "bytes", "LIST", SetList<false>, "select these bytes")
      .Value('c', "characters", "LIST", SetList<false>, "the same, as in GNU's cut")
      .Value('f', "fields", "LIST", SetList<true>, "select these fields")
      .Value('d', "delimiter", "CHAR", &Args::delimiter, "separate fields by CHAR, not by a tab")
      .Implied('n', kNoName, "no effect, as in GNU's cut")
      .Flag(kNoLetter, "complement", &Args::complement, "select all but those")
      .Flag('s', "only-delimited", &Args::delimited_only, "skip lines without a delimiter")
      .Value(kNoLetter, "output-delimiter", "TEXT", &Args::output_delimiter,
             "print TEXT between the parts")
      .Flag('z', "zero-terminated", &Args::line_end, '\0', "lines end in NUL")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
