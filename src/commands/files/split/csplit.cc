#include <algorithm>

#include "base/regex/regex.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;

struct Args {
  std::string prefix = "xx";
  std::optional<std::string> suffix;
  std::uint64_t digits = 2;
  bool keeps_files = false;
  bool quiet = false;
  bool elides_empty = false;
  bool drops_matches = false;
  std::vector<std::string> operands;
};

// Where a piece ends.
struct Boundary {
  static constexpr std::uint64_t kForever = UINT64_MAX;

  Text typed;
  std::optional<Regex> regex;
  std::int64_t number = 0;  // The line, or the offset from a match.
  std::uint64_t repeats = 0;
};

Boundary ParseBoundary(Text word, bool bytes) {
  if (!word.starts_with('/') && !word.starts_with('%')) {
    const std::optional<std::int64_t> line = ParseInteger(word);
    if (!line || *line < 0) Die("{}: invalid pattern", QuoteValue(word));
    if (*line == 0) Die("{}: line number must be greater than zero", word);
    return {word, std::nullopt, *line};
  }
  const std::size_t end = word.rfind(word.front());
  if (end == 0) Die("{}: closing delimiter '{}' missing", word, word.front());
  const Expected<Regex> regex =
      Regex::Compile(word.substr(1, end - 1), {.syntax = RegexSyntax::kBasic, .bytes = bytes});
  if (!regex) Die("{}: invalid regular expression: {}", QuoteValue(word), regex.error().message);
  const Text offset = word.substr(end + (word.substr(end + 1).starts_with('+') ? 2 : 1));
  if (!offset.empty() && !ParseInteger<int>(offset))
    Die("{}: integer expected after delimiter", QuoteValue(word));
  return {word, *regex, ParseInteger<int>(offset).value_or(0)};
}

std::vector<Boundary> ParseBoundaries(std::span<const std::string> words, bool bytes) {
  std::vector<Boundary> boundaries;
  std::int64_t last_line = 0;
  for (const Text word : words) {
    if (word.starts_with('{') && word.ends_with('}') && !boundaries.empty()) {
      boundaries.back().repeats = word == "{*}"
                                      ? Boundary::kForever
                                      : ParseCountOrDie(word.substr(1, word.size() - 2),
                                                        "integer required between '{' and '}'");
      continue;
    }
    const Boundary& added = boundaries.emplace_back(ParseBoundary(word, bytes));
    if (added.regex) continue;
    if (added.number < last_line)
      Die("line number {} is smaller than preceding line number, {}", QuoteValue(word), last_line);
    last_line = added.number;
  }
  return boundaries;
}

std::string NameOf(const Args& args, std::size_t index) {
  if (!args.suffix) return fmt::format("{}{:0{}}", args.prefix, index, args.digits);
  static const Regex kFormat =
      *Regex::Compile("^([^%]*)%(0?[0-9]{0,3})(\\.([0-9]{1,3}))?([diuoxX])([^%]*)$");
  std::vector<RegexSpan> parts;
  if (!kFormat.Search(*args.suffix, 0, parts))
    Die("the suffix must hold one conversion such as %02d: {}", QuoteValue(*args.suffix));
  const auto part = [&](std::size_t group) { return parts[group].In(*args.suffix); };
  const Text letter = part(5) == "i" || part(5) == "u" ? "d" : part(5);
  const std::string width = parts[4].matched() ? fmt::format("0{}", part(4)) : std::string(part(2));
  return fmt::format(fmt::runtime(fmt::format("{{}}{{}}{{:{}{}}}{{}}", width, letter)), args.prefix,
                     part(1), index, part(6));
}

class Cutter {
 public:
  Cutter(Context& ctx, const Args& args, Text text) : ctx_(ctx), args_(args), text_(text) {
    for (std::size_t at = 0; at < text.size();
         at = std::min(text.find('\n', at), text.size()) + 1) {
      RequireMemory(starts_.size() * sizeof(std::size_t));
      starts_.push_back(at);
    }
    count_ = std::ssize(starts_);
    starts_.push_back(text.size());
  }

  void Run(std::span<const Boundary> boundaries) {
    for (const Boundary& boundary : boundaries) {
      for (std::uint64_t turn = 0; turn <= boundary.repeats; ++turn) {
        CheckBudget();
        if (!boundary.regex) {
          CutAtLine(boundary, turn);
        } else if (!CutAtMatch(boundary, turn)) {
          return;
        }
      }
    }
    WriteUpTo(count_);
  }

 private:
  void CutAtLine(const Boundary& boundary, std::uint64_t turn) {
    const std::int64_t line = (boundary.number * static_cast<std::int64_t>(turn + 1)) - 1;
    WriteUpTo(std::clamp(line, next_, count_));
    if (next_ == count_) Fail(boundary, "line number out of range", turn);
    if (args_.drops_matches) ++next_;
    unsearched_ = std::max(unsearched_, next_);
  }

  // False if all is done.
  bool CutAtMatch(const Boundary& boundary, std::uint64_t turn) {
    const bool skips = boundary.typed.starts_with('%');
    while (unsearched_ < count_ && !boundary.regex->Contains(Line(unsearched_))) ++unsearched_;
    if (unsearched_ >= count_) {
      if (!skips) WriteUpTo(count_);
      if (boundary.repeats != Boundary::kForever) Fail(boundary, "match not found", turn);
      return false;
    }
    const std::int64_t end = unsearched_ + boundary.number;
    const bool fits = end >= next_ && end <= count_;
    unsearched_ = std::max(unsearched_, end) + 1;
    if (!skips) WriteUpTo(std::clamp(end, next_, count_));
    if (!fits) Fail(boundary, "line number out of range", 0);
    next_ = std::min(end + (args_.drops_matches ? 1 : 0), count_);
    return true;
  }

  Text Line(std::int64_t index) const {
    const Text rest = text_.substr(starts_[index]);
    return rest.substr(0, rest.find('\n'));
  }

  void WriteUpTo(std::int64_t end) {
    const Text piece = text_.substr(starts_[next_], starts_[end] - starts_[next_]);
    next_ = end;
    if (piece.empty() && args_.elides_empty) return;
    const std::string name = NameOf(args_, made_);
    const Expected<void> written = ctx_.files.WriteFile(name, piece);
    if (!written) GiveUp(fmt::format("{}: {}", QuoteIfNeeded(name), written.error().Message()));
    ++made_;
    if (!args_.quiet) ctx_.out.Print("{}\n", piece.size());
  }

  [[noreturn]] void Fail(const Boundary& boundary, Text problem, std::uint64_t turn) {
    GiveUp(fmt::format("{}: {}{}", QuoteValue(boundary.typed), problem,
                       turn > 0 ? fmt::format(" on repetition {}", turn) : ""));
  }

  [[noreturn]] void GiveUp(const std::string& message) {
    while (!args_.keeps_files && made_ > 0)
      std::ignore = ctx_.files.RemoveFile(NameOf(args_, --made_));
    Die("{}", message);
  }

  Context& ctx_;
  const Args& args_;
  const Text text_;
  std::vector<std::size_t> starts_;  // Of each line, and the end.
  std::int64_t count_ = 0;
  std::int64_t next_ = 0;  // The first line that is in no piece yet.
  std::int64_t unsearched_ = 0;
  std::size_t made_ = 0;
};

int Run(Context& ctx, const Args& args) {
  if (args.operands.empty()) DieWithUsage("missing operand");
  if (args.operands.size() < 2)
    DieWithUsage("missing operand after {}", QuoteValue(args.operands.front()));
  const std::vector<Boundary> boundaries =
      ParseBoundaries(std::span(args.operands).subspan(1), UsesByteLocale(ctx.env));
  return ForEachInput(
      ctx, std::span(args.operands).first(1),
      [&](Reader& in, Text /*name*/) { Cutter(ctx, args, in.ReadAll()).Run(boundaries); },
      kVerboseWording);
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.operands.empty()) usage.reads.push_back(args.operands.front());
  usage.writes.push_back(NameOf(args, 0));
}

}  // namespace

Command Csplit() {
  return Spec<Args>("csplit", "[OPTION]... FILE PATTERN...",
                    "Cut FILE into the pieces xx00, xx01 and so on, and print their sizes.")
      .Value('f', "prefix", "PREFIX", &Args::prefix, "start the names with PREFIX")
      .Value('b', "suffix-format", "FORMAT", &Args::suffix,
             "end them as printf would, such as with %03d.txt")
      .Value(
          'n', "digits", "N",
          [](Args& a, Text text) {
            a.digits = ParseCountOrDie(text, "invalid number", kNoSuffixes, {.most = 255});
          },
          "number them with N digits")
      .Flag('k', "keep-files", &Args::keeps_files, "keep the pieces after an error")
      .Flag('s', "quiet", &Args::quiet, "print no sizes")
      .Also('q')
      .Also("silent")
      .Flag('z', "elide-empty-files", &Args::elides_empty, "write no empty piece")
      .Flag(kNoLetter, "suppress-matched", &Args::drops_matches, "leave out the line at each cut")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .Details(
          "A PATTERN is the number of the next piece's first line, /REGEX/[OFFSET] to cut before a "
          "match, or %REGEX%[OFFSET] to "
          "skip up to one. {N} or {*} repeats the last.")
      .Runs(Run);
}

}  // namespace shunt::commands
