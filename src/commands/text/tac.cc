#include "base/io/block_pool.h"
#include "base/regex/regex.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool before = false;
  bool regex = false;
  std::string separator = "\n";
  std::vector<std::string> files;
};

// The match that starts last. Searches run forwards, so they try ever longer
// ends of the text.
std::optional<RegexSpan> FindLastMatch(const Regex& regex, std::string_view text) {
  std::optional<RegexSpan> last;
  std::size_t from = text.size();
  for (std::size_t reach = 16; !last && from > 0; reach *= 2) {
    from -= std::min(from, reach);
    for (auto match = regex.Search(text, from); match && match->begin < text.size();
         match = regex.Search(text, match->begin + 1)) {
      CheckBudget();
      last = match;
    }
  }
  return last;
}

std::optional<RegexSpan> FindLastString(std::string_view needle, std::string_view text) {
  const std::size_t at =
      needle.size() == 1 ? FindLastNearByte(text, needle[0]) : text.rfind(needle);
  if (at == std::string_view::npos) return std::nullopt;
  return RegexSpan{at, at + needle.size()};
}

// In tac's expressions ^, $ and . respect newlines, as with kMultiline, but [^a] matches one.
std::string WithNewlineInNegatedSets(std::string_view pattern) {
  std::string rewritten;
  bool grouped = false;
  while (!pattern.empty()) {
    const bool negated = pattern.starts_with("[^");
    std::size_t size = pattern[0] == '\\' ? 2 : 1;
    if (pattern[0] == '[') size = std::min(pattern.find(']', negated ? 3 : 2), pattern.size()) + 1;
    const std::string_view item = pattern.substr(0, size);
    pattern.remove_prefix(item.size());
    if (grouped && item[0] == '\\' && IsDigit(item.back())) {
      Die("a back-reference after a negated set is not supported");
    }
    const bool widens = negated && !item.contains('\n');
    rewritten += widens ? fmt::format("\\({}\\|\n\\)", item) : std::string(item);
    grouped = grouped || widens;
  }
  return rewritten;
}

std::optional<Regex> CompileSeparator(const Args& args) {
  if (!args.regex) return std::nullopt;
  if (args.separator.empty()) Die("separator cannot be empty");
  auto regex = Regex::Compile(
      WithNewlineInNegatedSets(args.separator),
      {.syntax = RegexSyntax::kEmacs, .newlines = RegexNewlines::kMultiline, .bytes = true});
  if (!regex) Die("{}", regex.error().message);
  return std::move(*regex);
}

class Reverser {
 public:
  Reverser(Output& out, const Args& args)
      : out_(out),
        args_(args),
        regex_(CompileSeparator(args)),
        separator_(args.separator.empty() ? std::string(1, '\0') : args.separator) {}

  void Print(Reader& in) const {
    if (!regex_ && in.stream().is_local_file()) {
      const Expected<std::uint64_t> start = in.stream().Seek(0, Stream::Whence::kCurrent);
      const std::uint64_t end = in.stream().Info().size;
      if (start && *start + kPooledBlockSize < end) return PrintFromEnd(in, *start, end);
    }
    const std::string all = in.ReadAll();
    out_.Write(PrintRecords({all, all}).unprinted);
  }

 private:
  struct Rest {
    std::string_view unprinted;
    std::string_view unsearched;
  };

  // Leaves the first one.
  Rest PrintRecords(Rest rest) const {
    for (std::size_t count = 0;
         const auto found = regex_ ? FindLastMatch(*regex_, rest.unsearched)
                                   : FindLastString(separator_, rest.unsearched);) {
      if (++count % 64 == 0) CheckBudget();
      const std::size_t start = args_.before ? found->begin : found->end;
      out_.Write(rest.unprinted.substr(start));
      rest = {rest.unprinted.substr(0, start), rest.unsearched.substr(0, found->begin)};
    }
    return rest;
  }

  // It holds no more than a block and a record.
  void PrintFromEnd(Reader& in, std::uint64_t start, std::uint64_t end) const {
    std::string text;
    std::string later;
    std::size_t searched = 0;  // At the end of `later`.
    MemoryCharge charge;
    for (std::uint64_t at = end; at > start;) {
      const std::size_t size = std::min(at - start, std::max(kPooledBlockSize, later.size()));
      charge.Set(2 * (size + later.size()));
      MoveTo(in, at -= size);
      text.assign(in.NextBytes(size)).append(later);
      const Rest rest =
          PrintRecords({text, std::string_view(text).substr(0, text.size() - searched)});
      searched = rest.unprinted.size() - rest.unsearched.size();
      later = rest.unprinted;
    }
    out_.Write(later);
    MoveTo(in, end);
  }

  static void MoveTo(Reader& in, std::uint64_t position) {
    in.Release();
    const auto moved =
        in.stream().Seek(static_cast<std::int64_t>(position), Stream::Whence::kStart);
    if (!moved) ThrowReadError(moved.error());
  }

  Output& out_;
  const Args& args_;
  const std::optional<Regex> regex_;
  const std::string separator_;
};

int Run(Context& ctx, const Args& args) {
  const Reverser reverser(ctx.out, args);
  const auto print = [&](Reader& in, std::string_view) { reverser.Print(in); };
  return ForEachInput(ctx, args.files, print, {"failed to open {} for reading", "{}: read error"});
}

}  // namespace

Command Tac() {
  return Spec<Args>("tac", "[OPTION]... [FILE]...", "Print each FILE with its last line first.")
      .Flag('b', "before", &Args::before, "a separator starts a record instead of ending it")
      .Flag('r', "regex", &Args::regex, "the separator is a regular expression")
      .Value('s', "separator", "STRING", &Args::separator, "STRING separates records")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
