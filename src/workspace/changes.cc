#include "workspace/changes.h"

#include <algorithm>

#include "base/diff/unified.h"
#include "base/path.h"
#include "base/text.h"
#include "workspace/config_errors.h"

namespace shunt::workspace {
namespace {

// Larger files are only said to differ.
constexpr std::uint64_t kLargestDiffed = 32 << 20;

template <typename T>
Expected<T> At(const std::string& path, Result<T> outcome) {
  if (!outcome)
    return std::unexpected(Error{path + ": " + outcome.error().Message(), outcome.error().code});
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return *std::move(outcome);
  }
}

// The changes of one overlay that were asked for.
struct Selection {
  std::string PathOf(const OverlayChange& change) const { return JoinPath(mount, change.path); }

  std::string mount;
  Overlay* overlay;
  std::vector<OverlayChange> changes;
};

Expected<std::vector<std::string>> Normalize(const MountSet& mounts,
                                             std::span<const std::string> paths) {
  if (paths.empty()) return std::vector<std::string>{"/"};
  std::vector<std::string> tops;
  for (const std::string& path : paths) {
    const std::string& top = tops.emplace_back(NormalizePath("/", path));
    const auto meets = [&](const auto& overlay) {
      return IsWithin(top, overlay.first) || IsWithin(overlay.first, top);
    };
    if (std::ranges::none_of(mounts.overlays(), meets))
      return Invalid("{}: it is not in an overlay mount", path);
  }
  return tops;
}

// `with_parents` adds the new directories that a chosen path needs.
Expected<std::vector<Selection>> Select(const MountSet& mounts, std::span<const std::string> paths,
                                        bool with_parents = false) {
  const std::vector<std::string> tops = SHUNT_TRY(Normalize(mounts, paths));
  std::vector<Selection> selections;
  for (const auto& [mount, overlay] : mounts.overlays()) {
    Selection selection{mount, overlay.get(), SHUNT_TRY(At(mount, overlay->Changes()))};
    std::erase_if(selection.changes, [&](const OverlayChange& change) {
      const std::string path = selection.PathOf(change);
      const bool is_needed = with_parents && change.after && change.after->is_directory();
      return std::ranges::none_of(tops, [&](const std::string& top) {
        return IsWithin(path, top) || (is_needed && IsWithin(top, path));
      });
    });
    selections.push_back(std::move(selection));
  }
  return selections;
}

// As git writes it, or empty for what a patch cannot hold.
std::string GitMode(FileType type, std::uint32_t mode) {
  if (type == FileType::kSymlink) return "120000";
  return type == FileType::kRegular ? fmt::format("100{:03o}", mode & 0777) : "";
}

struct Side {
  std::string mode;  // Empty if there is no file.
  std::string text;
};

std::string DiffFile(const std::string& path, const Side& before, const Side& after,
                     bool is_too_large) {
  const std::string old_name = diff::HeaderName("a" + path);
  const std::string new_name = diff::HeaderName("b" + path);
  std::string text = fmt::format("diff --git {} {}\n", old_name, new_name);
  if (before.mode.empty()) {
    text += fmt::format("new file mode {}\n", after.mode);
  } else if (after.mode.empty()) {
    text += fmt::format("deleted file mode {}\n", before.mode);
  } else if (before.mode != after.mode) {
    text += fmt::format("old mode {}\nnew mode {}\n", before.mode, after.mode);
  }
  if (is_too_large)
    return text +
           fmt::format("Files {} and {} differ, and are too large to show\n", old_name, new_name);
  return text + diff::UnifiedDiff({before.mode.empty() ? "/dev/null" : old_name, before.text},
                                  {after.mode.empty() ? "/dev/null" : new_name, after.text});
}

Expected<std::string> DiffChange(const Selection& selection, const OverlayChange& change) {
  const std::string path = selection.PathOf(change);
  Side before{change.before ? GitMode(change.before->type, change.before->mode) : ""};
  Side after{change.after ? GitMode(change.after->type, change.after->mode) : ""};
  if (before.mode.empty() && after.mode.empty()) return "";
  const bool is_too_large = std::max(change.before ? change.before->size : 0,
                                     change.after ? change.after->data.size() : 0) > kLargestDiffed;
  if (!is_too_large) {
    before.text = SHUNT_TRY(At(path, ReadBefore(selection.overlay->lower(), change)));
    after.text = ReadAfter(change);
  }
  const bool changes_type =
      !before.mode.empty() && !after.mode.empty() && change.before->type != change.after->type;
  if (changes_type)
    return DiffFile(path, before, {}, is_too_large) + DiffFile(path, {}, after, is_too_large);
  return DiffFile(path, before, after, is_too_large);
}

}  // namespace

Expected<std::vector<Change>> ListChanges(const MountSet& mounts,
                                          std::span<const std::string> paths) {
  std::vector<Change> listed;
  for (const Selection& selection : SHUNT_TRY(Select(mounts, paths))) {
    for (const OverlayChange& change : selection.changes) {
      const Change::Kind if_it_was =
          change.after ? Change::Kind::kModified : Change::Kind::kDeleted;
      listed.push_back({selection.PathOf(change), change.before ? if_it_was : Change::Kind::kAdded,
                        change.after ? change.after->is_directory() : change.before->is_directory(),
                        change.conflicts});
    }
  }
  return listed;
}

Expected<std::string> DiffChanges(const MountSet& mounts, std::span<const std::string> paths) {
  std::string text;
  for (const Selection& selection : SHUNT_TRY(Select(mounts, paths))) {
    for (const OverlayChange& change : selection.changes) {
      text += SHUNT_TRY(DiffChange(selection, change));
      RequireMemory(text.size());
    }
  }
  return text;
}

Expected<void> ApplyChanges(const MountSet& mounts, std::span<const std::string> paths) {
  std::vector<std::string> left;
  for (const Selection& selection : SHUNT_TRY(Select(mounts, paths, /*with_parents=*/true))) {
    if (selection.changes.empty()) continue;
    for (const std::string& message :
         SHUNT_TRY(At(selection.mount, selection.overlay->Apply(selection.changes)))) {
      left.push_back(JoinPath(selection.mount, message));
    }
  }
  if (left.empty()) return {};
  return Invalid("these were not applied, and stay in the overlay:\n{}", Join(left, "\n"));
}

Expected<void> DiscardChanges(const MountSet& mounts, std::span<const std::string> paths) {
  for (const std::string& top : SHUNT_TRY(Normalize(mounts, paths))) {
    for (const auto& [path, overlay] : mounts.overlays()) {
      if (IsWithin(path, top) || IsWithin(top, path))
        SHUNT_TRY(At(top, overlay->Discard(Mount{path}.Relative(top))));
    }
  }
  return {};
}

}  // namespace shunt::workspace
