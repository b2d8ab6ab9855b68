#include "workspace/review/git_roles.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "base/formats/git_index.h"
#include "base/io/reader.h"
#include "base/text/path.h"
#include "base/text/unicode.h"
#include "commands/grep/rg/globs.h"

namespace shunt::workspace {
namespace {

constexpr std::array kScratch{"COMMIT_EDITMSG", "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE"};
constexpr std::array kPlainData{"HEAD",
                                "index",
                                "packed-refs",
                                "description",
                                "shallow",
                                "MERGE_HEAD",
                                "MERGE_MODE",
                                "MERGE_MSG",
                                "CHERRY_PICK_HEAD",
                                "REVERT_HEAD",
                                "REBASE_HEAD",
                                "SQUASH_MSG",
                                "info/exclude",
                                "info/refs",
                                "objects/info/packs",
                                "objects/info/commit-graph"};

std::string_view Parent(std::string_view path) { return path.contains('/') ? DirName(path) : ""; }

std::string ReadWhole(const Expected<StreamPtr>& stream) {
  try {
    return stream ? Reader(*stream).ReadAll() : "";
  } catch (const StreamError&) {
    return "";
  }
}

// What follows the directory of the repository, or of one of its linked trees or submodules.
std::string_view WithinGitDirectory(std::string_view path) {
  path.remove_prefix(std::min(path.size(), GitDirectoryIn(path).size() + 1));
  while (path.starts_with("worktrees/") || path.starts_with("modules/")) {
    TakeComponent(path);
    TakeComponent(path);
    path.remove_prefix(path.empty() ? 0 : 1);
  }
  return path;
}

// Only what is known to be harmless is data.
GitRole RoleInGitDirectory(const OverlayChange& change) {
  const std::string_view name = WithinGitDirectory(change.path);
  // A directory that stays is a change only by its mode, which may let others put hooks there.
  if (change.after ? change.after->is_directory() : change.before->is_directory())
    return change.before && change.after ? GitRole::kSetting : GitRole::kData;
  if (change.after && change.after->type != FileType::kRegular) return GitRole::kSetting;
  if (std::ranges::count(kPlainData, name) > 0 || IsGitScratch(change.path)) return GitRole::kData;
  // An object never changes, unless history is being forged.
  const bool is_object = name.starts_with("objects/") && !name.starts_with("objects/info/") &&
                         !(change.before && change.after);
  const bool is_ref = name.starts_with("refs/") && !name.starts_with("refs/replace/");
  const bool is_sample = name.starts_with("hooks/") && name.ends_with(".sample");
  return is_object || is_ref || is_sample || name.starts_with("logs/") ? GitRole::kData
                                                                       : GitRole::kSetting;
}

class IgnoreRules {
 public:
  explicit IgnoreRules(Overlay& overlay) : overlay_(overlay) {}

  // `is_new` says that the host lacks it, which settles the matter where the index cannot.
  bool Ignores(std::string_view path, bool is_directory, bool is_new) {
    const Directory& parent = Find(Parent(path));
    if (path.empty() || parent.root == nullptr) return false;
    const auto& tracked = parent.root->tracked;
    if (tracked ? tracked->contains(parent.root->Relative(path)) : !is_new) return false;
    return Covers(parent, path, is_directory);
  }

 private:
  struct Directory {
    std::string_view Relative(std::string_view below) const {
      return below.substr(path.empty() ? 0 : path.size() + 1);
    }

    std::string path;
    const Directory* parent = nullptr;  // Within the repository.
    const Directory* root = nullptr;    // Of the repository.
    commands::rg::GlobList globs;
    bool is_ignored = false;
    std::optional<std::set<std::string, std::less<>>> tracked;  // At the root.
  };

  static bool Covers(const Directory& parent, std::string_view path, bool is_directory) {
    if (parent.is_ignored) return true;
    for (const Directory* level = &parent; level != nullptr; level = level->parent) {
      if (const std::optional<bool> kept = level->globs.Keeps(level->Relative(path), is_directory))
        return !*kept;
    }
    return false;
  }

  // Unlike rg, git gives braces no meaning.
  void AddGlobs(Directory& directory, std::string_view file) {
    std::string escaped;
    for (const char c : ReadInWorkspace(overlay_, JoinPath(directory.path, file)))
      escaped += c == '{' && !escaped.ends_with('\\') ? "\\{" : std::string(1, c);
    directory.globs.AddIgnoreFile(escaped);
  }

  void ReadIndexes(Directory& root) {
    const std::string path = JoinPath(root.path, ".git/index");
    const auto now = ParseGitIndex(ReadInWorkspace(overlay_, path));
    if (!now || std::ranges::count(*now, "", &GitIndexEntry::path) > 0) return;
    root.tracked.emplace();
    for (const auto& entries : {now, ParseGitIndex(ReadOnHost(overlay_, path))}) {
      for (const GitIndexEntry& entry : entries.value_or(std::vector<GitIndexEntry>()))
        root.tracked->insert(entry.path);
    }
  }

  const Directory& Find(std::string_view path) {
    CheckStack();
    if (const auto known = directories_.find(path); known != directories_.end())
      return known->second;
    const Directory* above = path.empty() ? nullptr : &Find(Parent(path));
    Directory& directory = directories_[std::string(path)];
    directory.path = path;
    const std::string git = JoinPath(path, ".git");
    const bool is_covered =
        above != nullptr && above->root != nullptr && Covers(*above, path, true);
    if (!is_covered && overlay_.Lookup({}, git).value_or(Reached()).length == git.size()) {
      directory.root = &directory;
      ReadIndexes(directory);
      AddGlobs(directory, ".git/info/exclude");
    } else if (above != nullptr) {
      directory.parent = above;
      directory.root = above->root;
      directory.is_ignored = is_covered;
    }
    if (directory.root != nullptr && !is_covered) AddGlobs(directory, ".gitignore");
    return directory;
  }

  Overlay& overlay_;
  std::map<std::string, Directory, std::less<>> directories_;
};

// A file that was moved to an ignored name must reach the host, or its content would be nowhere
// there.
void KeepMovedFiles(Overlay& overlay, std::span<const OverlayChange> changes,
                    std::vector<GitRole>& roles) {
  std::multimap<std::uint64_t, std::string_view> removed;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const OverlayChange& change = changes[i];
    if (roles[i] != GitRole::kIgnored && change.base && change.before &&
        change.before->is_regular() && change.before->size > 0)
      removed.emplace(change.before->size, change.base->content);
  }
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const std::optional<Inode>& after = changes[i].after;
    if (roles[i] == GitRole::kIgnored && after) {
      const std::string source = overlay.MovedFrom(changes[i].path);
      const auto gone = std::ranges::lower_bound(changes, source, {}, &OverlayChange::path);
      if (gone != changes.end() && gone->path == source &&
          roles[gone - changes.begin()] != GitRole::kIgnored)
        roles[i] = GitRole::kFile;
    }
    if (roles[i] != GitRole::kIgnored || !after || !removed.contains(after->data.size())) continue;
    const std::string content = Observe(changes[i].path, *after).version.content;
    const auto [first, last] = removed.equal_range(after->data.size());
    if (std::any_of(first, last,
                    [&](const auto& one) { return one.second.empty() || one.second == content; }))
      roles[i] = GitRole::kFile;
  }
}

// A directory can be made or removed only along with what is in it.
void FollowContents(std::span<const OverlayChange> changes, std::vector<GitRole>& roles) {
  std::set<std::string_view> replaced;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (roles[i] == GitRole::kIgnored && replaced.contains(Parent(changes[i].path)) &&
        !changes[i].after)
      roles[i] = GitRole::kFile;
    if ((changes[i].changes_kind() && roles[i] != GitRole::kIgnored) ||
        replaced.contains(Parent(changes[i].path)))
      replaced.insert(changes[i].path);
  }
  std::set<std::string_view> with_ignored;
  std::set<std::string_view> with_others;
  for (std::size_t i = changes.size(); i-- > 0;) {
    const OverlayChange& change = changes[i];
    const bool holds_others = with_others.contains(change.path);
    if (change.after && holds_others && roles[i] == GitRole::kIgnored) roles[i] = GitRole::kFile;
    if (with_ignored.contains(change.path) && (!change.after || (!change.before && !holds_others)))
      roles[i] = GitRole::kIgnored;
    (roles[i] == GitRole::kIgnored ? with_ignored : with_others).insert(Parent(change.path));
  }
}

}  // namespace

std::string ReadInWorkspace(Overlay& overlay, const std::string& path) {
  return ReadWhole(overlay.Inspect(path));
}

std::string ReadOnHost(Overlay& overlay, const std::string& path) {
  return ReadWhole(overlay.lower().Open({}, path, kOpenRead));
}

std::string_view GitDirectoryIn(std::string_view path) {
  for (std::string_view rest = path, name; !(name = TakeComponent(rest)).empty();) {
    // The host's filesystem may ignore case.
    if (name.starts_with('.') && ToLower(name) == ".git")
      return path.substr(0, path.size() - rest.size());
  }
  return {};
}

bool IsGitScratch(std::string_view path) {
  return !GitDirectoryIn(path).empty() &&
         std::ranges::count(kScratch, WithinGitDirectory(path)) > 0;
}

std::vector<GitRole> FindGitRoles(Overlay& overlay, std::span<const OverlayChange> changes,
                                  std::span<const std::string> named) {
  IgnoreRules rules(overlay);
  std::vector<GitRole> roles;
  for (const OverlayChange& change : changes) {
    CheckBudget();
    const std::string_view git = GitDirectoryIn(change.path);
    const bool is_directory =
        change.after ? change.after->is_directory() : change.before->is_directory();
    // A repository that lies in an ignored directory goes with that.
    if (git.empty() ? rules.Ignores(change.path, is_directory, !change.before)
                    : rules.Ignores(Parent(git), true, !change.before)) {
      roles.push_back(GitRole::kIgnored);
    } else {
      roles.push_back(git.empty() ? GitRole::kFile : RoleInGitDirectory(change));
    }
  }
  KeepMovedFiles(overlay, changes, roles);
  FollowContents(changes, roles);
  for (const std::string& top : named) {
    const auto place = std::ranges::find(changes, top, &OverlayChange::path);
    if (place != changes.end() ? roles[place - changes.begin()] != GitRole::kIgnored
                               : !rules.Ignores(top, true, true))
      continue;
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (roles[i] == GitRole::kIgnored && IsWithin('/' + changes[i].path, '/' + top))
        roles[i] = GitRole::kFile;
    }
  }
  // One that was asked for after all is still git's.
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (roles[i] == GitRole::kFile && !GitDirectoryIn(changes[i].path).empty())
      roles[i] = RoleInGitDirectory(changes[i]);
  }
  return roles;
}

}  // namespace shunt::workspace
