#include "workspace/session/file_search.h"

#include "base/text/path.h"
#include "commands/grep/rg/file_filter.h"
#include "commands/grep/rg/file_search.h"
#include "vfs/surroundings.h"

namespace shunt::workspace {
namespace {

namespace rg = commands::rg;

// Walks a tree, and keeps one page of what is found in it.
template <typename Item>
class Finder {
 public:
  Finder(const Files& files, const FileQuery& query)
      : files_(files),
        query_(query),
        process_{.cwd = std::string(files.caller().cwd)},
        services_(Services::OnlyFiles(files.file_system())) {}

  Context& ctx() { return ctx_; }
  void NoteUnreadable() { ++page_.unreadable; }

  void Add(Item item, std::size_t bytes) {
    if (seen_++ < query_.offset) return;
    page_.has_more = page_.items.size() == query_.limit;
    if (page_.has_more) return;
    charge_.Add(sizeof item + bytes);
    page_.items.push_back(std::move(item));
  }

  Expected<Page<Item>> Walk(std::string_view root, const std::function<void(Walker&)>& visit) {
    using enum Walker::Event;
    rg::GlobList globs;
    const bool excludes = query_.glob.starts_with('!');
    if (!query_.glob.empty() && !globs.Add(query_.glob.substr(excludes ? 1 : 0), /*keeps=*/true))
      return Fail(EINVAL, "a bracket or a brace of the glob is not closed");
    const rg::Args args{
        .hidden = true, .heeds_dot_files = !query_.ignored, .heeds_git = !query_.ignored};
    rg::FileFilter filter(ctx_, args);
    // The system's software is searched only if it is asked for.
    const bool is_system = SHUNT_TRY(files_.Stat(root)).is_system;
    bool is_pruned = false;
    Walker walk(is_system ? files_ : files_.Within(NoSurroundings()), root, FollowLinks::kRoot);
    walk.ListAhead();
    while (!page_.has_more && walk.Next()) {
      if (walk.event() != kFile && walk.event() != kEnter) {
        if (walk.event() != kLeave && walk.depth() == 0) return std::unexpected(walk.error());
        if (walk.event() != kLeave) NoteUnreadable();
        if ((walk.event() == kLeave || walk.event() == kUnreadable) &&
            !std::exchange(is_pruned, false))
          filter.Leave();
        continue;
      }
      const bool is_directory = walk.event() == kEnter;
      const bool matches =
          globs.Keeps(walk.depth() > 0 ? walk.relative_path() : walk.name(), is_directory)
              .has_value();
      const bool is_skipped = walk.depth() > 0 && (walk.name() == ".git" || IsShuntsOwn(walk) ||
                                                   (excludes && matches) || filter.Skips(walk));
      if (is_directory) is_pruned = is_skipped;
      if (is_directory) is_skipped ? walk.Prune() : filter.Enter(walk);
      if (is_skipped || (is_directory && walk.depth() == 0)) continue;
      if (globs.empty() || matches != excludes) visit(walk);
    }
    return std::move(page_);
  }

 private:
  bool IsShuntsOwn(const Walker& walk) const {
    return (walk.name() == "dev" || walk.name() == ".bash_history") &&
           DirName(NormalizePath(process_.cwd, walk.path())) == "/";
  }

  const Files& files_;
  const FileQuery& query_;
  const Process process_;
  const Services services_;
  Context ctx_{process_, services_};
  Page<Item> page_;
  std::size_t seen_ = 0;
  MemoryCharge charge_;
};

class Collector final : public rg::Printer {
 public:
  explicit Collector(Finder<FoundText>& finder) : finder_(finder) {}

  void StartFile(std::string_view name, bool /*shows_name*/) override { path_ = name; }
  void EndFile(const rg::Tally& /*tally*/) override {}

  void Print(const rg::Record& record) override {
    const std::string_view text =
        record.text.substr(0, record.text.size() - (record.text.ends_with('\r') ? 1 : 0));
    finder_.Add({path_, record.number, std::string(text), record.selected},
                path_.size() + text.size());
  }

 private:
  Finder<FoundText>& finder_;
  std::string path_;
};

}  // namespace

Expected<Page<FoundPath>> FindPaths(const Files& files, std::string_view root,
                                    const FileQuery& query) {
  Finder<FoundPath> finder(files, query);
  return finder.Walk(root, [&](Walker& walk) {
    finder.Add({walk.path(), walk.type() == FileType::kDirectory}, walk.path().size());
  });
}

Expected<Page<FoundText>> FindText(const Files& files, std::string_view root, const TextQuery& text,
                                   const FileQuery& query) try {
  if (text.pattern.contains('\n')) return Fail(EINVAL, "a pattern cannot span lines");
  rg::Args args;
  args.texts = {text.pattern};
  args.fixed = text.fixed;
  args.chooses_engine = true;
  args.crlf =
      !text.fixed && text.pattern.contains('$');  // Only then does it matter, and it is slower.
  args.letter_case = text.ignore_case ? rg::Case::kIgnored : rg::Case::kSensitive;
  args.line_numbers = true;
  args.before = args.after = text.context;
  if (text.first_only) args.most_selected = 1;
  Finder<FoundText> finder(files, query);
  Collector collector(finder);
  rg::FileSearch search(args, rg::Expression::Compile(finder.ctx(), args), collector);
  return finder.Walk(root, [&](Walker& walk) {
    if (walk.type() != FileType::kRegular) return;
    const Expected<StreamPtr> stream = walk.Open();
    if (!stream) return finder.NoteUnreadable();
    collector.StartFile(walk.path(), true);
    try {
      Reader in(**stream);
      search.Search(in, /*was_named=*/false);
    } catch (const StreamError&) {
      finder.NoteUnreadable();
    }
  });
} catch (const CommandError& error) {
  return Fail(EINVAL, error.message);
}

}  // namespace shunt::workspace
