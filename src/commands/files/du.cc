#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text/pattern.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"
#include "commands/files/name_list.h"
#include "commands/files/size_format.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"
#include "vfs/walk.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;

struct Args {
  bool all = false;
  bool apparent = false;
  bool count_links = false;
  bool inodes = false;
  bool one_file_system = false;
  bool separate = false;
  bool summarize = false;
  bool total = false;
  char line_end = '\n';
  FollowLinks follow = FollowLinks::kNever;
  std::optional<std::uint64_t> max_depth;
  CountRange shown;
  std::optional<SizeFormat> sizes;
  std::optional<TimeField> time;
  std::optional<std::string> time_style;
  std::optional<std::string> paths_file;
  std::vector<std::string> excluded;
  std::vector<std::string> exclusion_files;
  std::vector<std::string> paths;
};

void SetThreshold(Args& args, Text text) {
  const bool at_most = text.starts_with('-');
  const auto size = ParseCount(text.substr(at_most ? 1 : 0), kSizeSuffixes);
  if (!size || (at_most && *size == 0)) Die("invalid --threshold argument '{}'", text);
  args.shown = at_most ? CountRange{.most = *size} : CountRange{.least = *size};
}

std::string TimeFormat(Text style) {
  if (style.starts_with('+')) return std::string(style.substr(1));
  constexpr std::array<Text, 3> kFormats{kFullIsoTime, kLongIsoTime, "%Y-%m-%d"};
  return std::string(
      kFormats[Choose<int>("time style", style, {{"full-iso", 0}, {"long-iso", 1}, {"iso", 2}})]);
}

struct Tally {
  void Add(const Tally& other) {
    if (__builtin_add_overflow(amount, other.amount, &amount)) amount = UINT64_MAX;
    latest = std::max(latest, other.latest);
  }

  std::uint64_t amount = 0;
  std::optional<FileTime> latest;
};

class Counter {
 public:
  Counter(Context& ctx, const Args& args) : ctx_(ctx), args_(args) {
    const std::optional<SizeFormat> preset = SizeFormat::FromEnvironment(ctx.env, "DU_BLOCK_SIZE");
    sizes_ = args.sizes.value_or(preset.value_or(SizeFormat::Blocks(ctx.env)));
    if (args.inodes) sizes_ = {.base = sizes_.base};
    if (args.time) {
      time_format_ = TimeFormat(args.time_style ? *args.time_style
                                                : ctx.env.Get("TIME_STYLE").value_or("long-iso"));
      zone_ = TimeZone(ctx.env.Get("TZ"));
    }
    for (const std::string& text : args.excluded) excluded_.emplace_back(text);
    for (const std::string& file : args.exclusion_files) {
      const NameList list(ctx, file, '\n');
      for (const std::string& text : list.names) excluded_.emplace_back(text);
    }
  }

  int Run(std::span<const std::string> roots) {
    may_meet_again_ = roots.size() > 1 || args_.follow == FollowLinks::kAlways;
    TreesAhead trees(ctx_.files, roots);
    for (const std::string& root : roots) {
      Walker walk(ctx_.files, root, args_.follow);
      walk.ListAhead(trees);
      while (walk.Next()) Visit(walk);
    }
    if (args_.total) Print(total_, "total");
    return succeeded_ ? 0 : 1;
  }

 private:
  struct Level {
    bool counts;
    Tally own;    // The directory and its files.
    Tally below;  // The directories in it.
  };

  void Visit(Walker& walk) {
    using enum Walker::Event;
    switch (walk.event()) {
      case kEnter: {
        const std::optional<Tally> tally = Count(walk);
        levels_.push_back({tally.has_value(), tally.value_or(Tally())});
        if (!tally) walk.Prune();
        break;
      }
      case kFile:
        if (const std::optional<Tally> tally = Count(walk)) {
          if (!levels_.empty()) levels_.back().own.Add(*tally);
          if (args_.all || walk.depth() == 0) Show(walk, *tally);
        }
        break;
      case kUnreadable:
        succeeded_ = Complain(ctx_, "cannot read directory", walk.path(), walk.error());
        [[fallthrough]];
      case kLeave: Leave(walk); break;
      case kError: succeeded_ = Complain(ctx_, "cannot access", walk.path(), walk.error()); break;
      case kLoop: break;
    }
  }

  void Leave(const Walker& walk) {
    const Level level = levels_.back();
    levels_.pop_back();
    Tally whole = level.own;
    whole.Add(level.below);
    if (!levels_.empty()) levels_.back().below.Add(whole);
    if (level.counts) Show(walk, args_.separate ? level.own : whole);
  }

  // Nothing for a file that is left out.
  std::optional<Tally> Count(Walker& walk) {
    if (IsExcluded(walk.path())) return std::nullopt;
    if (!walk.Info()) {
      succeeded_ = Complain(ctx_, "cannot access", walk.path(), walk.Info().error());
      return std::nullopt;
    }
    const FileInfo& info = *walk.Info();
    if (walk.is_dangling()) {
      ctx_.Warn("cannot access {}", QuoteName(walk.path()));
      succeeded_ = false;
      return std::nullopt;
    }
    if (walk.depth() == 0) device_ = info.device;
    if ((args_.one_file_system && info.device != device_) || WasCounted(info)) return std::nullopt;
    const Tally tally{args_.inodes     ? 1
                      : args_.apparent ? info.size
                                       : info.blocks * 512,
                      TimeOf(info, args_.time.value_or(TimeField::kModified))};
    total_.Add(tally);
    return tally;
  }

  bool WasCounted(const FileInfo& info) {
    const bool has_other_names = info.links > 1 && !info.is_directory();
    if (args_.count_links || !(may_meet_again_ || has_other_names)) return false;
    constexpr std::size_t kNodeSize = 48;
    if (!inodes_of_devices_[info.device].insert(info.inode).second) return true;
    seen_charge_.Add(kNodeSize);
    return false;
  }

  // A pattern may match the whole path, or what follows any slash.
  bool IsExcluded(Text path) const {
    if (excluded_.empty()) return false;
    for (;; path.remove_prefix(path.find('/') + 1)) {
      if (std::ranges::any_of(excluded_, [&](const Pattern& one) { return one.Matches(path); })) {
        return true;
      }
      if (!path.contains('/')) return false;
    }
  }

  void Show(const Walker& walk, const Tally& tally) {
    if (walk.depth() > args_.max_depth.value_or(args_.summarize ? 0 : UINT64_MAX)) return;
    if (tally.amount >= args_.shown.least && tally.amount <= args_.shown.most)
      Print(tally, walk.path());
  }

  void Print(const Tally& tally, Text name) {
    ctx_.out.WriteLine(sizes_.Format(tally.amount), '\t');
    if (args_.time) {
      ctx_.out.WriteLine(FormatFileTime(zone_, time_format_, tally.latest.value_or(FileTime())),
                         '\t');
    }
    ctx_.out.WriteLine(name, args_.line_end);
  }

  Context& ctx_;
  const Args& args_;
  SizeFormat sizes_;
  std::string time_format_;
  TimeZone zone_;
  std::vector<Pattern> excluded_;
  bool may_meet_again_ = false;

  std::vector<Level> levels_;
  std::uint64_t device_ = 0;
  std::unordered_map<std::uint64_t, std::unordered_set<std::uint64_t>> inodes_of_devices_;
  MemoryCharge seen_charge_;
  Tally total_;
  bool succeeded_ = true;
};

int Run(Context& ctx, const Args& args) {
  if (args.summarize && args.all) DieWithUsage("cannot both summarize and show all entries");
  if (args.summarize && args.max_depth > 0U) {
    DieWithUsage("warning: summarizing conflicts with --max-depth={}", *args.max_depth);
  }
  Counter counter(ctx, args);
  if (!args.paths_file)
    return counter.Run(args.paths.empty() ? std::vector<std::string>{"."} : args.paths);
  if (!args.paths.empty()) {
    DieWithUsage("extra operand {}\nfile operands cannot be combined with --files0-from",
                 QuoteValue(args.paths.front()));
  }
  return counter.Run(NameList(ctx, *args.paths_file, '\0').names);
}

template <std::uint64_t Unit, std::uint64_t Base = 0>
void SetUnit(Args& args) {
  args.sizes = SizeFormat{Unit, Base};
}

void CountBytes(Args& args) {
  args.apparent = true;
  SetUnit<1>(args);
}

void SetTime(Args& args, std::optional<Text> word) {
  args.time = ParseTimeField(word.value_or("mtime"));
}

void SetDepth(Args& args, Text text) {
  const auto depth = ParseCount(text);
  if (!depth) DieWithUsage("invalid maximum depth {}", QuoteValue(text));
  args.max_depth = *depth;
}

}  // namespace

Command Du() {
  return Spec<Args>("du", "[OPTION]... [FILE]...", "Print the space that each FILE uses.")
      .Flag('a', "all", &Args::all, "show files too, not just directories")
      .Flag('s', "summarize", &Args::summarize, "show only each FILE")
      .Value('d', "max-depth", "N", SetDepth, "show nothing more than N levels below a FILE")
      .Value('t', "threshold", "SIZE", SetThreshold, "omit what is smaller; if negative, larger")
      .Flag('c', "total", &Args::total, "add a total")
      .Flag(kNoLetter, "apparent-size", &Args::apparent, "count sizes, not the space used")
      .Flag('b', "bytes", CountBytes, "as --apparent-size --block-size=1")
      .Flag(kNoLetter, "inodes", &Args::inodes, "count files")
      .Value(
          'B', "block-size", "SIZE",
          [](Args& args, Text text) { args.sizes = SizeFormat::ParseOrDie(text, "-B"); },
          "show sizes in this unit")
      .Flag('k', kNoName, SetUnit<1024>, "as -B1K")
      .Flag('m', kNoName, SetUnit<1 << 20>, "as -B1M")
      .Flag('h', "human-readable", SetUnit<1, 1024>, "show sizes as 4.0K or 12M")
      .Flag(kNoLetter, "si", SetUnit<1, 1000>, "as -h, in powers of 1000")
      .Flag('D', "dereference-args", &Args::follow, FollowLinks::kRoot,
            "follow a FILE that is a link")
      .Also('H')
      .Flag('L', "dereference", &Args::follow, FollowLinks::kAlways, "follow every symbolic link")
      .Flag('P', "no-dereference", &Args::follow, FollowLinks::kNever, "follow none (the default)")
      .Flag('l', "count-links", &Args::count_links, "count a file once for each of its names")
      .Flag('S', "separate-dirs", &Args::separate, "do not add a directory to its parent")
      .Flag('x', "one-file-system", &Args::one_file_system, "do not enter other mounts")
      .Value(kNoLetter, "exclude", "PATTERN", &Args::excluded, "omit files that match")
      .Value('X', "exclude-from", "FILE", &Args::exclusion_files,
             "as --exclude for each line of FILE")
      .As(Role::kRead)
      .Value(kNoLetter, "files0-from", "F", &Args::paths_file,
             "read the FILEs from F, between NULs")
      .As(Role::kRead)
      .OptionalValue(kNoLetter, "time", "WORD", SetTime, "show the latest mtime, atime or ctime")
      .Value(kNoLetter, "time-style", "STYLE", &Args::time_style,
             "full-iso, long-iso, iso or +FORMAT")
      .Flag('0', "null", &Args::line_end, '\0', "end each line with a NUL byte")
      .Operands(&Args::paths, Role::kRead)
      .Inspect([](const Args& args, Usage& usage) {
        if (args.paths.empty() && !args.paths_file) usage.reads.emplace_back(".");
      })
      .Runs(Run);
}

}  // namespace shunt::commands
