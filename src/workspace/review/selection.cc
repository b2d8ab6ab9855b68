#include "workspace/review/selection.h"

#include <algorithm>
#include <set>

#include "base/result.h"
#include "base/text/path.h"
#include "workspace/review/patch.h"

namespace shunt::workspace {

Expected<Scope> Scope::Of(const MountSet& mounts, std::span<const std::string> paths) {
  Scope scope;
  if (paths.empty()) scope.tops_.emplace_back("/");
  for (const std::string& path : paths) {
    const std::string& top = scope.tops_.emplace_back(NormalizePath("/", path));
    const auto meets = [&](const auto& overlay) {
      return IsWithin(top, overlay.first) || IsWithin(overlay.first, top);
    };
    if (std::ranges::none_of(mounts.overlays(), meets))
      return Fail("{}: it is not in an overlay mount", path);
  }
  return scope;
}

bool Scope::Holds(std::string_view path) const {
  return std::ranges::any_of(tops_, [&](const std::string& top) { return IsWithin(path, top); });
}

bool Scope::ReachesInto(std::string_view directory) const {
  return std::ranges::any_of(tops_,
                             [&](const std::string& top) { return IsWithin(top, directory); });
}

bool Scope::Meets(std::string_view directory) const {
  return Holds(directory) || ReachesInto(directory);
}

std::string Selection::PathOf(const OverlayChange& change) const {
  return JoinPath(mount, change.path);
}

Expected<std::vector<Selection>> Select(const MountSet& mounts, const Scope& scope,
                                        bool with_ignored) {
  std::vector<Selection> selections;
  for (const auto& [mount, overlay] : mounts.overlays()) {
    if (!scope.Meets(mount)) continue;
    std::vector<OverlayChange> all = SHUNT_TRY(Within(mount, overlay->Changes()));
    std::vector<std::string> named;
    for (const std::string& top : scope.tops()) {
      if (IsWithin(top, mount)) named.emplace_back(Mount{mount}.Relative(top));
    }
    const std::vector<GitRole> roles = FindGitRoles(*overlay, all, named);

    Selection& selection = selections.emplace_back(Selection{mount, overlay.get()});
    std::set<std::string, std::less<>> needed;
    for (std::size_t i = all.size(); i-- > 0;) {
      const std::string path = selection.PathOf(all[i]);
      const bool is_in_scope = scope.Holds(path);
      if (needed.contains(path) ||
          (is_in_scope && (with_ignored || roles[i] != GitRole::kIgnored))) {
        if (all[i].after) needed.emplace(DirName(path));
        if (IsGitScratch(all[i].path)) all[i].conflicts = false;
        selection.changes.push_back(std::move(all[i]));
        selection.roles.push_back(roles[i]);
      } else if (is_in_scope) {
        selection.ignored.push_back(path);
      }
    }
    std::ranges::reverse(selection.changes);
    std::ranges::reverse(selection.roles);
    std::ranges::reverse(selection.ignored);
  }
  return selections;
}

}  // namespace shunt::workspace
