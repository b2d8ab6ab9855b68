#include "commands/files/ls/listing.h"

#include <algorithm>

#include "base/text/path.h"
#include "base/text/unicode.h"
#include "commands/files/dialogue.h"
#include "commands/files/ls/printer.h"
#include "toolkit/version_order.h"
#include "vfs/operands_ahead.h"
#include "vfs/walk.h"

namespace shunt::commands::ls {
namespace {

Order OrderOf(const Args& args) {
  const bool by_time = args.time != TimeField::kModified && args.format != Format::kLong;
  return args.order.value_or(by_time ? Order::kTime : Order::kName);
}

Dereference DereferenceOf(const Args& args) {
  const bool shows_links = args.directories_themselves || args.format == Format::kLong ||
                           args.indicators == Indicators::kClassify;
  return args.dereference.value_or(shows_links ? Dereference::kNever
                                               : Dereference::kOperandsToDirectories);
}

std::string_view Extension(std::string_view name) {
  return name.substr(std::min(name.rfind('.'), name.size()));
}

bool LeadsToDirectory(const Entry& entry) {
  return entry.link_target.value_or(entry.info).is_directory();
}

bool MatchesAny(const std::vector<Pattern>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const Pattern& pattern) { return pattern.Matches(name); });
}

class Lister {
 public:
  Lister(Context& ctx, const Args& args)
      : ctx_(ctx),
        args_(args),
        printer_(ctx, args),
        order_(OrderOf(args)),
        dereference_(DereferenceOf(args)) {}

  int Run() {
    std::vector<Entry> files;
    if (const OperandsAhead ahead(ctx_.operands, args_.paths, OperandsAhead::Need::kStatus); true) {
      for (const std::string& path : args_.paths) AddOperand(path, files);
    }
    if (args_.paths.empty()) AddOperand(".", files);
    Sort(files);
    printer_.Measure(files);
    std::vector<Entry> directories;
    if (!args_.directories_themselves) {
      const auto is_directory = [](const Entry& entry) { return entry.info.is_directory(); };
      std::ranges::copy_if(files, std::back_inserter(directories), is_directory);
      std::erase_if(files, is_directory);
    }
    printer_.Print(files);
    if (!files.empty() && !directories.empty()) ctx_.out.Put('\n');
    for (const Entry& directory : directories)
      args_.recursive ? ListTree(directory.name) : ListDirectory(directory.name);
    return status_;
  }

 private:
  void Failed(std::string_view what, std::string_view path, const Error& error, bool is_operand) {
    Complain(ctx_, what, path, error);
    status_ = std::max(status_, is_operand ? 2 : 1);
  }

  void AddOperand(const std::string& path, std::vector<Entry>& files) {
    CheckBudget();
    const bool only_directories = dereference_ == Dereference::kOperandsToDirectories;
    Expected<FileInfo> info =
        ctx_.operands.Stat(path, Follow{dereference_ != Dereference::kNever && !only_directories});
    if (only_directories && info && info->is_symlink()) {
      Expected<FileInfo> target = ctx_.files.Stat(path);
      if (target ? target->is_directory() : target.error().code == ELOOP) info = std::move(target);
    }
    if (!info) return Failed("cannot access", path, info.error(), true);
    ExamineLink(path, files.emplace_back(Entry{path, *info, true}));
  }

  void ExamineLink(std::string_view path, Entry& entry) {
    if (!entry.info.is_symlink()) return;
    if (args_.format == Format::kLong) entry.link_text = ctx_.files.ReadLink(path).value_or("");
    if (const Expected<FileInfo> target = ctx_.files.Stat(path)) entry.link_target = *target;
  }

  bool NeedsStatus(FileType type) const {
    if (args_.format == Format::kLong || args_.blocks || args_.inodes || args_.color ||
        order_ == Order::kTime || order_ == Order::kSize) {
      return true;
    }
    if (type == FileType::kRegular) return args_.indicators == Indicators::kClassify;
    if (type == FileType::kDirectory) return false;
    return args_.directories_first || (dereference_ == Dereference::kAlways &&
                                       (args_.recursive || args_.indicators != Indicators::kNone));
  }

  bool IsShown(std::string_view name) const {
    if (MatchesAny(args_.ignored, name)) return false;
    return args_.hidden != Hidden::kOmit ||
           (!name.starts_with('.') && !MatchesAny(args_.ignored_unless_all, name));
  }

  Follow follow() const { return Follow{dereference_ == Dereference::kAlways}; }

  static std::string PathOf(std::string_view directory, std::string_view name) {
    return JoinPath(directory == "." ? "" : directory, name);
  }

  // `status` gives its status, if that is needed.
  template <typename Status>
  void Examine(std::string_view directory, const DirEntry& listed, std::vector<Entry>& entries,
               const Status& status) {
    CheckBudget();
    if (!IsShown(listed.name)) return;
    Entry& entry = entries.emplace_back(Entry{listed.name, {.type = listed.type}});
    if (!NeedsStatus(listed.type)) return;
    const std::string path = PathOf(directory, entry.name);
    if (const Expected<FileInfo> info = status(path)) {
      entry.info = *info;
      entry.examined = true;
      ExamineLink(path, entry);
    } else {
      Failed("cannot access", path, info.error(), false);
    }
  }

  // `status` gets an entry's index and path. It returns the entries that it has shown.
  template <typename Status>
  std::vector<Entry> Show(const std::string& path, std::span<const DirEntry> listing,
                          const Status& status) {
    if (args_.recursive || args_.paths.size() > 1) printer_.PrintHeading(path);
    const MemoryCharge charge(listing.size() * sizeof(Entry));
    std::vector<Entry> entries;
    entries.reserve(listing.size() + 2);
    for (const char* name : {".", ".."}) {
      if (args_.hidden != Hidden::kAll) break;
      Examine(path, {name, FileType::kDirectory}, entries,
              [this](std::string_view whole) { return ctx_.files.Stat(whole, follow()); });
    }
    for (std::size_t index = 0; index < listing.size(); ++index) {
      Examine(path, listing[index], entries,
              [&](std::string_view whole) { return status(index, whole); });
    }
    Sort(entries);
    printer_.Measure(entries);
    printer_.PrintTotal(entries);
    printer_.Print(entries);
    return entries;
  }

  void ListDirectory(const std::string& path) {
    const Expected<std::vector<DirEntry>> listing = ctx_.operands.List(path);
    if (!listing) return Failed("cannot open directory", path, listing.error(), true);
    constexpr std::size_t kFew = 64;
    std::vector<std::string> examined;
    for (const DirEntry& entry : *listing) {
      if (listing->size() > kFew && IsShown(entry.name) && NeedsStatus(entry.type))
        examined.push_back(PathOf(path, entry.name));
    }
    const MemoryCharge charge(examined.size() * (2 * sizeof(std::string) + path.size()));
    const OperandsAhead ahead(ctx_.operands, examined, OperandsAhead::Need::kStatus);
    Show(path, *listing, [this](std::size_t /*index*/, std::string_view whole) {
      return ctx_.operands.Stat(whole, follow());
    });
  }

  void ListTree(const std::string& root) {
    using enum Walker::Event;
    Walker walk(ctx_.files, root,
                follow() == Follow::kYes ? FollowLinks::kAlways : FollowLinks::kRoot);
    walk.ListAhead();
    while (walk.Next()) {
      if (walk.event() == kEnter) ListInTree(walk);
      if (walk.event() == kError)
        Failed("cannot open directory", walk.path(), walk.error(), walk.depth() == 0);
      if (walk.event() != kLoop) continue;
      ctx_.Warn("{}: not listing already-listed directory", QuoteIfNeeded(walk.path()));
      status_ = 2;
    }
  }

  void ListInTree(Walker& walk) {
    const Expected<std::vector<DirEntry>> listing = walk.List();
    if (!listing) {
      walk.Prune();
      return Failed("cannot open directory", walk.path(), listing.error(), walk.depth() == 0);
    }
    const auto status = [&](std::size_t index, std::string_view /*whole*/) {
      return walk.InfoOfEntry(index, follow());
    };
    std::vector<std::size_t> directories;
    for (const Entry& entry : Show(walk.path(), *listing, status)) {
      if (!entry.info.is_directory() || entry.name == "." || entry.name == "..") continue;
      directories.push_back(std::ranges::lower_bound(*listing, entry.name, {}, &DirEntry::name) -
                            listing->begin());
    }
    walk.VisitOnly(std::move(directories));
  }

  std::weak_ordering CompareKeys(const Entry& left, const Entry& right) const {
    switch (order_) {
      case Order::kTime: return TimeOf(right.info, args_.time) <=> TimeOf(left.info, args_.time);
      case Order::kSize: return right.info.size <=> left.info.size;
      case Order::kExtension: return Extension(left.name) <=> Extension(right.name);
      case Order::kVersion: return CompareVersions(left.name, right.name);
      case Order::kWidth: return DisplayWidth(left.name) <=> DisplayWidth(right.name);
      default: return std::weak_ordering::equivalent;
    }
  }

  void Sort(std::vector<Entry>& entries) const {
    if (order_ == Order::kNone) return;
    const auto precedes = [&](const Entry& left, const Entry& right) {
      if (args_.directories_first && LeadsToDirectory(left) != LeadsToDirectory(right)) {
        return LeadsToDirectory(left);
      }
      std::weak_ordering order = CompareKeys(left, right);
      if (order == 0) order = left.name <=> right.name;
      return args_.reverse ? order > 0 : order < 0;
    };
    if (!std::ranges::is_sorted(entries, precedes)) std::ranges::sort(entries, precedes);
  }

  Context& ctx_;
  const Args& args_;
  Printer printer_;
  const Order order_;
  const Dereference dereference_;
  int status_ = 0;
};

}  // namespace

int Run(Context& ctx, const Args& args) { return Lister(ctx, args).Run(); }

}  // namespace shunt::commands::ls
