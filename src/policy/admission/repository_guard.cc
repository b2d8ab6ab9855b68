#include "policy/admission/repository_guard.h"

#include <fmt/core.h>

#include "base/formats/git_index.h"
#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "vfs/files.h"
#include "vfs/view.h"

namespace shunt::policy {
namespace {

constexpr std::string_view kGit = "/.git";

// The path's part up to its first component called .git, or nothing.
std::string_view GitDirectoryOf(std::string_view path) {
  for (std::size_t at = 0; (at = path.find(kGit, at)) != std::string_view::npos;) {
    at += kGit.size();
    if (at == path.size() || path[at] == '/') return path.substr(0, at);
  }
  return {};
}

// Looks through a repository, with its linked working trees and its submodules.
class Inspection {
 public:
  Inspection(const Rules& rules, const Files& files) : rules_(rules), files_(files) {}

  // Says what is wrong, or nothing.
  std::string OfRepository(const std::string& directory, const std::string& tree) {
    CheckStack();
    std::string found = OfIndexes(directory, tree);
    for (const std::string& linked : Subdirectories(JoinPath(directory, "worktrees"))) {
      const std::string marker = files_.ReadFile(JoinPath(linked, "gitdir")).value_or("");
      const std::string its_tree(DirName(NormalizePath(linked, TrimSpace(marker))));
      if (found.empty()) found = OfIndexes(linked, its_tree);
    }
    return found.empty() ? OfModules(JoinPath(directory, "modules"), tree) : found;
  }

 private:
  std::vector<std::string> Subdirectories(const std::string& directory) const {
    std::vector<std::string> paths;
    if (!files_.Stat(directory, Follow::kNo).value_or(FileInfo()).is_directory()) return paths;
    for (const DirEntry& entry : files_.List(directory).value_or(std::vector<DirEntry>())) {
      if (entry.type == FileType::kDirectory) paths.push_back(JoinPath(directory, entry.name));
    }
    return paths;
  }

  // A submodule's name is its first path, and may hold slashes.
  std::string OfModules(const std::string& directory, const std::string& tree) {
    CheckStack();
    for (const std::string& module : Subdirectories(directory)) {
      std::string its_tree = JoinPath(tree, BaseName(module));
      const Expected<std::string> config = files_.ReadFile(JoinPath(module, "config"));
      for (const std::string_view line : Split(config ? *config : std::string_view(), '\n')) {
        constexpr std::string_view kKey = "worktree = ";
        if (const std::string_view setting = TrimSpace(line); setting.starts_with(kKey))
          its_tree = NormalizePath(module, setting.substr(kKey.size()));
      }
      std::string found = config ? OfRepository(module, its_tree) : OfModules(module, its_tree);
      if (!found.empty()) return found;
    }
    return {};
  }

  std::string OfIndexes(const std::string& directory, const std::string& tree) {
    for (const DirEntry& entry : files_.List(directory).value_or(std::vector<DirEntry>())) {
      if (entry.name != "index" && !entry.name.starts_with("sharedindex.")) continue;
      const std::string path = JoinPath(directory, entry.name);
      const auto tracked = ParseGitIndex(files_.ReadFile(path).value_or(""));
      if (!tracked) return fmt::format("{} cannot be read to see which files git tracks", path);
      for (const GitIndexEntry& one : *tracked) {
        const std::string file = NormalizePath(tree, one.path);
        const Refusal* rule = rules_.JudgePath(file, {});
        const bool is_hidden = rules_.HidesPath(file);
        if (is_hidden || (rule != nullptr && rule->kind == Refusal::Kind::kDeny))
          return fmt::format("git tracks {}, which the profile {}", file,
                             is_hidden ? "hides" : "denies");
      }
    }
    return {};
  }

  const Rules& rules_;
  const Files& files_;
};

}  // namespace

std::optional<Refusal> RepositoryGuard::Judge(FileOp op, std::string_view path) {
  if (!rules_.hides_paths() && !rules_.judges_paths()) return std::nullopt;
  const std::string_view directory = GitDirectoryOf(path);
  if (directory.empty() || (op == FileOp::kStat && directory == path)) return std::nullopt;
  // Another repository may have been moved to that place.
  const Mount& mount = mounts_.Find(directory);
  const FileInfo info =
      mount.backend->Lookup({}, mount.Relative(directory)).value_or(Reached()).info;
  const std::string key = fmt::format("{} {} {}", info.device, info.inode, directory);
  std::unique_lock lock(mutex_);
  auto known = reasons_.find(key);
  if (known == reasons_.end()) {
    lock.unlock();
    std::string reason = rules_.ShowsByName(directory) ? "" : Inspect(std::string(directory));
    lock.lock();
    known = reasons_.emplace(key, std::move(reason)).first;
  }
  if (known->second.empty()) return std::nullopt;
  return Refusal{Refusal::Kind::kDeny, known->second};
}

std::string RepositoryGuard::Inspect(const std::string& git_directory) const {
  View unguarded(mounts_);
  const Files files(unguarded, {});
  const std::string found =
      Inspection(rules_, files).OfRepository(git_directory, std::string(DirName(git_directory)));
  if (found.empty()) return {};
  return fmt::format(
      "{0} is closed to this session, because {1}. To open it, stop tracking the file, or add {0} "
      "to the profile's paths.show and accept that git reveals it",
      git_directory, found);
}

}  // namespace shunt::policy
