#include <algorithm>
#include <tuple>

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "commands/archives/gzip_stream.h"
#include "commands/grep/file_queue.h"
#include "commands/grep/grep_printer.h"
#include "toolkit/inputs.h"
#include "vfs/dev.h"
#include "vfs/operands_ahead.h"
#include "vfs/walk.h"

namespace shunt::commands::grep {
namespace {

// --include, --exclude and their like. The last rule that matches a name decides. If none does, the
// name is kept unless the first rule is an --include.
class NameFilter {
 public:
  void Add(std::string_view glob, bool includes) { rules_.push_back({Pattern(glob), includes}); }

  bool Skips(std::string_view name) const {
    for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
      if (MatchesAnyEnd(rule->glob, name)) return !rule->includes;
    }
    return !rules_.empty() && rules_.front().includes;
  }

 private:
  struct Rule {
    Pattern glob;
    bool includes;
  };

  static bool MatchesAnyEnd(const Pattern& glob, std::string_view path) {
    while (!glob.Matches(path)) {
      if (!path.contains('/')) return false;
      path.remove_prefix(path.find('/') + 1);
    }
    return true;
  }

  std::vector<Rule> rules_;
};

Regex CompilePatterns(Context& ctx, const Args& args, std::span<const std::string> patterns) {
  const RegexOptions options{
      .syntax = args.syntax.value_or(RegexSyntax::kGrepBasic),
      .ignore_case = args.ignore_case,
      .newlines = args.delimiter == '\n' ? RegexNewlines::kLines : RegexNewlines::kOrdinary,
      .whole_words = args.whole_words,
      .whole_line = args.whole_line,
      .bytes = UsesByteLocale(ctx.env)};
  if (options.syntax == RegexSyntax::kPerl && patterns.size() > 1) {
    Die("the -P option only supports a single pattern");
  }
  const auto regex = patterns.size() == 1 ? Regex::Compile(patterns.front(), options)
                                          : Regex::CompileAny(patterns, options);
  if (!regex) Die("{}", regex.error().message);
  for (const std::string& warning : regex->warnings()) ctx.Warn("warning: {}", warning);
  return *regex;
}

bool IsDevice(FileType type) { return type != FileType::kRegular && type != FileType::kDirectory; }

class Search {
 public:
  Search(Context& ctx, const Args& args, const Regex& regex)
      : ctx_(ctx), args_(args), printer_(ctx, args, regex) {
    for (const NameRule& rule : args.name_rules) AddRule(rule);
  }

  int Run() {
    if (args_.paths().empty() && args_.directories == Directories::kRecurse) {
      SearchTree(".", std::string_view("./").size());
    } else if (args_.paths().empty()) {
      SearchOperand("-");
    }
    if (!args_.prints_lines()) ctx_.operands.ShowNoContent();
    std::optional<OperandsAhead> ahead;
    if (!args_.quiet) ahead.emplace(ctx_.operands, args_.paths(), OperandsAhead::Need::kContent);
    for (const std::string& path : args_.paths()) {
      if (!Done()) SearchOperand(path);
    }
    queue_.Finish();
    if (failed_ && !Done()) return 2;
    return selected_ ? 0 : 1;
  }

 private:
  bool Done() const { return args_.quiet && selected_; }

  void AddRule(const NameRule& rule) {
    using enum NameRule::Kind;
    std::string_view glob = rule.text;
    if (rule.kind == kExcludeDirectory) {
      while (glob.size() > 1 && glob.ends_with('/')) glob.remove_suffix(1);
      return directories_.Add(glob, false);
    }
    if (rule.kind != kExcludeFrom) return files_.Add(glob, rule.kind == kInclude);
    // As a temporary of the loop's range, Clang would leak this if the read throws.
    const PatternWords source{.files = {rule.text}};
    for (const std::string& line : ReadPatterns(ctx_, source, charge_)) {
      files_.Add(TrimSpace(line), false);
    }
  }

  void Report(std::string_view name, std::string_view message) {
    queue_.Finish();
    ReportNow(name, message);
  }

  void ReportNow(std::string_view name, std::string_view message) {
    failed_ = true;
    if (!args_.silent) ctx_.Warn("{}: {}", name, message);
  }

  // zgrep starts one grep for each file, on the output of `gzip -cdf`.
  void SearchCompressed(const std::string& path) {
    Expected<StreamPtr> stream = ctx_.OpenInput(path);
    if (!stream && stream.error().code == ENOENT) stream = ctx_.OpenInput(path + ".gz");
    if (!stream) return Report(path, stream.error().Message());
    const bool is_labelled = path == "-" && args_.listing == Listing::kNone;
    printer_.ForgetGroups();
    Enqueue(Decompressing(*stream, true), is_labelled ? args_.label : path,
            args_.paths().size() > 1);
  }

  void SearchOperand(const std::string& path) {
    if (args_.decompresses) return SearchCompressed(path);
    const Expected<StreamPtr> stream = ctx_.OpenOperand(path);
    if (!stream) return Report(path, stream.error().Message());
    const bool shows_name = args_.paths().size() > 1;
    if (path == "-") return SearchStdin(**stream, shows_name);
    const FileInfo info = (*stream)->Info();
    if ((info.is_directory() ? directories_ : files_).Skips(path)) return;
    if (info.is_directory() && args_.directories == Directories::kRecurse)
      return SearchTree(path, 0);
    if (info.is_directory() && args_.directories == Directories::kSkip) return;
    if (IsDevice(info.type) && args_.devices == Devices::kSkip) return;
    Enqueue(*stream, path, shows_name);
  }

  // After -m, the next command reads on from the last selected line.
  void SearchStdin(Stream& stream, bool shows_name) {
    const Expected<std::uint64_t> start = stream.Seek(0, Stream::Whence::kCurrent);
    queue_.Finish();
    Reader in(stream);
    const SearchResult result = SearchStream(in, {}, args_.label, shows_name);
    in.Release();
    if (!start || result.selected < args_.most_selected) return;
    std::ignore = stream.Seek(static_cast<std::int64_t>(*start + result.selected_end),
                              Stream::Whence::kStart);
  }

  // Names are printed without their first `hidden` bytes.
  void SearchTree(const std::string& root, std::size_t hidden) {
    using enum Walker::Event;
    Walker walk(ctx_.files, root, args_.follow_links ? FollowLinks::kAlways : FollowLinks::kRoot);
    walk.ListAhead();
    while (!Done() && walk.Next()) {
      const std::string_view name =
          std::string_view(walk.path()).substr(walk.depth() > 0 ? hidden : 0);
      switch (walk.event()) {
        case kFile: SearchEntry(walk, name); break;
        case kEnter:
          if (walk.depth() > 0 && directories_.Skips(walk.name())) walk.Prune();
          break;
        case kLeave: break;
        case kUnreadable:
        case kError: Report(name, walk.error().Message()); break;
        case kLoop:
          queue_.Finish();
          if (!args_.silent) ctx_.Warn("{}: warning: recursive directory loop", name);
          break;
      }
    }
  }

  void SearchEntry(Walker& walk, std::string_view name) {
    const bool reads_devices = args_.devices == Devices::kRead ||
                               (args_.devices == Devices::kReadIfNamed && args_.follow_links);
    const bool wanted = walk.type() == FileType::kSymlink ? args_.follow_links
                                                          : !IsDevice(walk.type()) || reads_devices;
    if (!wanted || files_.Skips(walk.name())) return;
    const Expected<StreamPtr> stream = walk.OpenLazily();
    if (!stream) return Report(name, stream.error().Message());
    Enqueue(*stream, name, true);
  }

  void Enqueue(StreamPtr stream, std::string_view name, bool among_several) {
    queue_.Add(std::move(stream),
               [this, name = std::string(name), among_several](Reader& in, const BlockScan& start) {
                 SearchStream(in, start, name, among_several);
               });
    // No file is opened that a search one by one would not reach.
    if (args_.quiet) queue_.Finish();
  }

  SearchResult SearchStream(Reader& in, const BlockScan& start, std::string_view name,
                            bool among_several) {
    if (output_ && output_->is_regular() && in.stream().Info().IsSameFile(*output_)) {
      ReportNow(name, "input file is also the output");
      return {};
    }
    const bool shows_name =
        args_.names == Names::kAlways || (args_.names != Names::kNever && among_several);
    try {
      const SearchResult result = printer_.Search(in, start, name, shows_name);
      selected_ |= result.selected > 0;
      return result;
    } catch (const StreamError& failure) {
      if (failure.direction != StreamError::Direction::kRead) throw;
      ReportNow(name, failure.error.Message());
      if (failure.error.code == EISDIR) printer_.PrintSummary(0);
      return {};
    }
  }

  Context& ctx_;
  const Args& args_;
  Printer printer_;
  NameFilter files_;
  NameFilter directories_;
  MemoryCharge charge_;
  const std::optional<FileInfo> output_ = args_.prints_lines() && args_.most_selected > 1
                                              ? std::optional(ctx_.out.stream().Info())
                                              : std::nullopt;
  bool selected_ = false;
  bool failed_ = false;
  FileQueue queue_{[this](Reader& in) { return printer_.ScanStart(in); },
                   output_.value_or(FileInfo())};
};

// For output to /dev/null. As in GNU's, one match then settles a file, no file is called binary,
// and stdin is still read to its end.
Args WithoutOutput(Args args) {
  const bool reads_stdin = args.paths().empty() ? args.directories != Directories::kRecurse
                                                : std::ranges::count(args.paths(), "-") > 0;
  if (args.most_selected > 1) args.most_selected = UINT64_MAX;
  args.count = reads_stdin || args.decompresses;
  args.listing = args.count ? Listing::kNone : Listing::kMatching;
  return args;
}

}  // namespace

int Run(Context& ctx, const Args& args) {
  if (!args.has_pattern()) {
    ctx.WriteError("Usage: grep [OPTION]... PATTERNS [FILE]...\n");
    DieWithUsage("");
  }
  MemoryCharge charge;
  const std::vector<std::string> patterns = ReadPatterns(ctx, args, charge);
  const bool matches_all =
      patterns.size() == 1 && patterns.front().empty() && !args.whole_line && !args.whole_words;
  const bool selects_nothing =
      args.most_selected == 0 || (args.invert ? matches_all : patterns.empty());
  if (selects_nothing && args.listing != Listing::kOthers) return 1;
  const Regex regex = CompilePatterns(ctx, args, patterns);
  if (!args.quiet && ctx.out.stream().Info().IsSameFile(NullInput().Info()))
    return Search(ctx, WithoutOutput(args), regex).Run();
  return Search(ctx, args, regex).Run();
}

}  // namespace shunt::commands::grep
