#include "commands/grep/rg/file_filter.h"

#include <algorithm>
#include <array>

#include "base/text/path.h"
#include "commands/grep/rg/types.h"

namespace shunt::commands::rg {
namespace {

// Once something is selected, whatever is not selected is skipped.
bool Selects(std::span<const Selector> selectors) {
  return std::ranges::any_of(selectors, [](const Selector& one) { return !one.excludes; });
}

void AddOrDie(GlobList& list, std::string_view glob, const Selector& selector, bool ignore_case) {
  if (!list.Add(glob, !selector.excludes, ignore_case)) {
    Die("error parsing glob '{}': a bracket or a brace is not closed", glob);
  }
}

}  // namespace

FileFilter::FileFilter(Context& ctx, const Args& args) : ctx_(ctx), args_(args) {
  for (const Selector& glob : args.globs) {
    AddOrDie(globs_, glob.text, glob, glob.ignore_case || args.globs_ignore_case);
  }
  if (!args.types.empty()) AddTypes();
  if (!args.heeds_named_files) return;
  for (const std::string& path : args.ignore_files) {
    const Expected<std::string> text = ctx.files.ReadFile(path);
    if (!text) Die("{}: {}", path, text.error().Message());
    named_ignore_files_.AddIgnoreFile(*text);
  }
}

void FileFilter::AddTypes() {
  const Types types = MakeTypes(args_.added_types);
  for (const Selector& type : args_.types) {
    if (type.text != "all" && !types.contains(type.text))
      Die("unrecognized file type: {}", type.text);
    for (const auto& [name, globs] : types) {
      if (type.text != "all" && type.text != name) continue;
      for (const std::string& glob : globs) AddOrDie(types_, glob, type, false);
    }
  }
}

void FileFilter::Enter(Walker& walk) {
  if (walk.depth() > 0) return Push(JoinPath(root_, walk.relative_path()), true, &walk);
  levels_.clear();
  root_ = ctx_.files.RealPath(walk.path()).value_or(NormalizePath(ctx_.process.cwd, walk.path()));
  std::string parent = "/";
  for (std::string_view rest = root_; parent != root_;
       parent = JoinPath(parent, TakeComponent(rest))) {
    Push(parent, args_.heeds_parents, nullptr);
  }
  Push(root_, true, &walk);
}

void FileFilter::Push(const std::string& directory, bool reads_files, Walker* walk) {
  // Asking first keeps a rule's refusal off the line: nobody named these files.
  const auto readable = [&](std::string_view name) {
    return (walk == nullptr || walk->MayHold(name.substr(0, name.find('/')))) &&
           ctx_.files.Access(JoinPath(directory, name), Permission::kRead).has_value();
  };
  const bool has_git = args_.heeds_git && readable(".git");
  Level level{directory == "/" ? 1 : directory.size() + 1, has_git,
              has_git || (!levels_.empty() && levels_.back().in_repository),
              !levels_.empty() && levels_.back().has_rules};
  const std::array<bool, kIgnoreFiles.size()> wanted = {
      args_.heeds_dot_files, args_.heeds_dot_files,
      args_.heeds_git && (level.in_repository || !args_.requires_git),
      has_git && args_.heeds_exclude};
  for (std::size_t kind = 0; reads_files && kind < wanted.size(); ++kind) {
    if (!wanted[kind] || !readable(kIgnoreFiles[kind])) continue;
    const std::string path = JoinPath(directory, kIgnoreFiles[kind]);
    level.lists[kind].AddIgnoreFile(ctx_.files.ReadFile(path).value_or(""));
    level.has_rules = true;
  }
  levels_.push_back(std::move(level));
}

std::optional<bool> FileFilter::KeptByIgnoreFiles(std::string_view path, bool is_directory) const {
  for (std::size_t kind = 0; kind < kIgnoreFiles.size(); ++kind) {
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const std::optional<bool> kept =
          level->lists[kind].Keeps(path.substr(level->prefix_size), is_directory);
      if (kept) return kept;
      if (level->has_git && kind >= kFirstOfGit) break;
    }
  }
  return std::nullopt;
}

bool FileFilter::Skips(const Walker& walk) const {
  const bool is_directory = walk.type() == FileType::kDirectory;
  std::string_view shown = walk.path();
  if (shown.starts_with("./")) shown.remove_prefix(2);
  const std::string_view cwd = ctx_.process.cwd;
  if (shown.starts_with(cwd) && shown.substr(cwd.size()).starts_with('/'))
    shown.remove_prefix(cwd.size() + 1);
  if (const std::optional<bool> kept = globs_.Keeps(shown, is_directory)) return !*kept;
  if (!is_directory && Selects(args_.globs)) return true;

  std::optional<bool> kept;
  if (levels_.back().has_rules)
    kept = KeptByIgnoreFiles(JoinPath(root_, walk.relative_path()), is_directory);
  if (!kept) kept = named_ignore_files_.Keeps(shown, is_directory);
  if (kept == false) return true;
  if (!is_directory) {
    if (const std::optional<bool> by_type = types_.Keeps(walk.name(), false)) return !*by_type;
    if (Selects(args_.types)) return true;
  }
  return !kept && !args_.hidden && walk.name().starts_with('.');
}

}  // namespace shunt::commands::rg
