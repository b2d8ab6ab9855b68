#include <algorithm>
#include <utility>

#include "base/tasks/stop.h"
#include "base/text/text.h"
#include "commands/grep/file_queue.h"
#include "commands/grep/rg/decoding.h"
#include "commands/grep/rg/file_filter.h"
#include "commands/grep/rg/file_search.h"
#include "commands/grep/rg/types.h"
#include "vfs/operands_ahead.h"

namespace shunt::commands::rg {
namespace {

struct Target {
  std::string path;
  bool was_named;
  FileTime time;
};

class Search {
 public:
  Search(Context& ctx, const Args& args)
      : ctx_(ctx),
        args_(args),
        filter_(ctx, args),
        printer_(args.report == Report::kJson      ? MakeJsonPrinter(ctx.out)
                 : args.stats && !args.lists_files ? MakeStatsPrinter(ctx.out, args)
                                                   : MakeTextPrinter(ctx.out, args)),
        output_(ctx.out.stream().Info()),
        among_several_(args.roots().size() > 1 || args.line_per_match) {
    if (!args.lists_files) search_.emplace(args, Expression::Compile(ctx, args), *printer_);
  }

  int Run() {
    try {
      VisitAll();
      ctx_.out.Flush();
    } catch (const BrokenPipe&) {
      // ripgrep ends quietly. Of a lone file, it counts no match until all are printed.
      succeeded_ |= among_several_;
    }
    if (failed_ && !Done()) return 2;
    return succeeded_ ? 0 : 1;
  }

 private:
  void VisitAll() {
    const bool implied = args_.roots().empty();
    if (implied && ReadsStdin()) {
      Found({"-", true});
    } else if (implied) {
      Walk(".", std::string_view("./").size());
    }
    if (args_.quiet || (args_.report != Report::kLines && args_.report != Report::kJson))
      ctx_.operands.ShowNoContent();
    std::optional<OperandsAhead> ahead;
    if (search_ && !args_.quiet && args_.order == Order::kPath && !args_.reversed)
      ahead.emplace(ctx_.operands, args_.roots(), OperandsAhead::Need::kContent);
    for (const std::string& root : args_.roots()) root == "-" ? Found({root, true}) : Walk(root, 0);
    VisitPostponed();
    queue_.Finish();
    if (implied && !visited_ && search_) {
      Die("No files were searched: a glob, a type, an ignore file or being hidden rules out all");
    }
    printer_->Finish();
  }

  bool Done() const { return args_.quiet && succeeded_ && !args_.stats; }

  bool ReadsStdin() const {
    if (args_.lists_files || !ctx_.process.fds.Get(0) || std::ranges::count(args_.files, "-") > 0)
      return false;
    return ctx_.in.stream().Info().type != FileType::kCharDevice;
  }

  void Fail(std::string_view name, std::string_view message) {
    queue_.Finish();
    FailNow(name, message);
  }

  void FailNow(std::string_view name, std::string_view message) {
    failed_ = true;
    if (!args_.silent) ctx_.Warn("{}: {}", name, message);
  }

  // Paths are shown without their first `hidden` bytes.
  void Walk(const std::string& root, std::size_t hidden) {
    using enum Walker::Event;
    Walker walk(ctx_.files, root, args_.follow_links ? FollowLinks::kAlways : FollowLinks::kRoot);
    walk.StartThrough(ctx_.operands);
    walk.ListAhead();
    while (!Done() && walk.Next()) {
      const bool is_root = walk.depth() == 0;
      const std::string path = walk.path().substr(is_root ? 0 : hidden);
      switch (walk.event()) {
        case kFile:
          if (!is_root && walk.is_dangling()) Fail(path, ErrorText(ENOENT));
          if (is_root || IsWanted(walk)) Found({path, is_root, TimeOf(walk)}, &walk);
          break;
        case kEnter: Enter(walk); break;
        case kUnreadable: Fail(path, walk.error().Message()); [[fallthrough]];
        case kLeave:
          if (!std::exchange(pruned_, false)) filter_.Leave();
          break;
        case kError: Fail(path, walk.error().Message()); break;
        case kLoop: Fail(path, fmt::format("file system loop to {}", walk.loop_start())); break;
      }
    }
  }

  void Enter(Walker& walk) {
    among_several_ = true;
    const std::uint64_t device =
        args_.one_file_system ? walk.Info().value_or(FileInfo{}).device : 0;
    if (walk.depth() == 0) root_device_ = device;
    pruned_ = walk.depth() >= args_.most_depth || device != root_device_ ||
              (walk.depth() > 0 && filter_.Skips(walk));
    if (pruned_) return walk.Prune();
    filter_.Enter(walk);
  }

  bool IsWanted(Walker& walk) const {
    if (walk.type() != FileType::kRegular || filter_.Skips(walk)) return false;
    return args_.most_size == UINT64_MAX ||
           walk.Info().value_or(FileInfo{}).size <= args_.most_size;
  }

  FileTime TimeOf(Walker& walk) const {
    if (args_.order == Order::kPath || !walk.Info()) return {};
    return args_.order == Order::kModified ? walk.Info()->modified : walk.Info()->accessed;
  }

  // `walk` stands on it, if there is one.
  void Found(Target target, Walker* walk = nullptr) {
    visited_ = true;
    if (args_.order == Order::kPath && !args_.reversed) return Visit(target, walk);
    charge_.Add(sizeof(Target) + target.path.size());
    postponed_.push_back(std::move(target));
  }

  void VisitPostponed() {
    std::ranges::stable_sort(postponed_, {}, &Target::time);
    if (args_.reversed) std::ranges::reverse(postponed_);
    for (const Target& target : postponed_) Visit(target, nullptr);
  }

  std::string Shown(std::string path) const {
    if (!args_.path_separator.empty())
      std::ranges::replace(path, '/', args_.path_separator.front());
    return path;
  }

  void Visit(const Target& target, Walker* walk) {
    if (Done()) return;
    if (search_) return Enqueue(target, walk);
    succeeded_ = true;
    if (!args_.quiet) ctx_.out.WriteLine(Shown(target.path), args_.null_after_name ? '\0' : '\n');
  }

  void Enqueue(const Target& target, Walker* walk) {
    const bool is_stdin = target.was_named && target.path == "-";
    const Expected<StreamPtr> stream = target.was_named ? ctx_.OpenOperand(target.path)
                                       : walk != nullptr
                                           ? walk->OpenLazily()
                                           : ctx_.files.Open(target.path, kOpenToSkim);
    if (!stream) return Fail(target.path, stream.error().Message());
    StreamPtr plain = *stream;
    try {
      if (args_.unzips) plain = Unzipped(ctx_, target.path, plain);
    } catch (const StreamError& failure) {
      if (failure.direction != StreamError::Direction::kRead) throw;
      return Fail(Shown(target.path), failure.error.Message());
    }
    queue_.Add(plain, [this, target, packed = plain != *stream ? *stream : nullptr,
                       shows_name = args_.names.value_or(among_several_)](Reader& in,
                                                                          const BlockScan& start) {
      Stream& file = packed != nullptr ? *packed : in.stream();
      if (output_.is_regular() && file.Info().IsSameFile(output_)) return;
      SearchFile(in, start, target, shows_name);
    });
    // No file is opened that a search one by one would not reach.
    if (args_.quiet || is_stdin) queue_.Finish();
  }

  void SearchFile(Reader& in, const BlockScan& start, const Target& target, bool shows_name) {
    const std::string name =
        target.was_named && target.path == "-" ? "<stdin>" : Shown(target.path);
    printer_->StartFile(name, shows_name);
    try {
      const std::optional<Tally> tally = search_->Search(in, target.was_named, start);
      if (!tally) return;
      succeeded_ |= (tally->lines > 0) != (args_.report == Report::kOthers);
      if (!args_.quiet || args_.stats) printer_->EndFile(*tally);
    } catch (const StreamError& failure) {
      if (failure.direction != StreamError::Direction::kRead) throw;
      FailNow(name, failure.error.Message());
    }
  }

  Context& ctx_;
  const Args& args_;
  FileFilter filter_;
  const std::unique_ptr<Printer> printer_;
  std::optional<FileSearch> search_;
  const FileInfo output_;
  std::vector<Target> postponed_;
  MemoryCharge charge_;
  std::uint64_t root_device_ = 0;
  bool among_several_;
  bool pruned_ = false;
  bool visited_ = false;
  bool succeeded_ = false;
  bool failed_ = false;
  FileQueue queue_{[this](Reader& in) { return search_->ScanStart(in); }, output_};
};

}  // namespace

int Run(Context& ctx, const Args& args) {
  if (args.lists_types) {
    for (const auto& [name, globs] : MakeTypes(args.added_types)) {
      ctx.out.Print("{}: {}\n", name, Join(std::vector(globs.begin(), globs.end()), ", "));
    }
    return 0;
  }
  if (!args.has_pattern() && !args.lists_files) DieWithUsage("a pattern is required");
  if (args.most_selected == 0) return 1;
  return Search(ctx, args).Run();
}

}  // namespace shunt::commands::rg
