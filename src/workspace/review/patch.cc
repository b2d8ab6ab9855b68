#include "workspace/review/patch.h"

#include <algorithm>

#include "base/diff/unified.h"
#include "base/text/path.h"
#include "base/text/text.h"

namespace shunt::workspace {
namespace {

// Larger files are only said to differ.
constexpr std::uint64_t kLargestDiffed = 32 << 20;

// As git writes it, or empty for what a patch cannot hold.
std::string GitMode(FileType type, std::uint32_t mode) {
  if (type == FileType::kSymlink) return "120000";
  return type == FileType::kRegular ? fmt::format("100{:03o}", mode & 0777) : "";
}

struct Side {
  std::string mode;  // Empty if there is no file.
  std::string text;
};

// `why_not` says why the content is not shown, if it is not.
std::string DiffFile(const std::string& path, const Side& before, const Side& after,
                     std::string_view why_not) {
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
  if (!why_not.empty())
    return text + fmt::format("Files {} and {} differ, and {}\n", old_name, new_name, why_not);
  return text + diff::UnifiedDiff({before.mode.empty() ? "/dev/null" : old_name, before.text},
                                  {after.mode.empty() ? "/dev/null" : new_name, after.text});
}

}  // namespace

Change DescribeChange(const std::string& mount, const OverlayChange& change) {
  const Change::Kind if_it_was = change.after ? Change::Kind::kModified : Change::Kind::kDeleted;
  Change described{JoinPath(mount, change.path), change.before ? if_it_was : Change::Kind::kAdded,
                   change.after ? change.after->is_directory() : change.before->is_directory(),
                   change.conflicts};
  // A diff has no place for this.
  if (change.before && change.after && described.is_directory && !change.changes_kind())
    described.notes.push_back(
        fmt::format("mode: {:o} -> {:o}", change.before->mode, change.after->mode));
  return described;
}

Expected<std::string> DiffChange(const std::string& mount, Overlay& overlay,
                                 const OverlayChange& change, bool shows_content) {
  const std::string path = JoinPath(mount, change.path);
  Side before{change.before ? GitMode(change.before->type, change.before->mode) : ""};
  Side after{change.after ? GitMode(change.after->type, change.after->mode) : ""};
  if (before.mode.empty() && after.mode.empty()) return "";
  const bool is_too_large = std::max(change.before ? change.before->size : 0,
                                     change.after ? change.after->data.size() : 0) > kLargestDiffed;
  std::string_view why_not = !shows_content ? "may not be read"
                             : is_too_large ? "are too large to show"
                                            : "";
  if (why_not.empty()) {
    const Expected<std::string> text = ReadBefore(overlay.lower(), change);
    // One such file must not hide the others' changes.
    if (!text && text.error().code == EACCES) {
      why_not = "cannot be read on the host";
    } else {
      before.text = SHUNT_TRY(Within(path, text));
      if (change.after) after.text = change.after->data.ReadAll();
    }
  }
  const bool changes_type =
      !before.mode.empty() && !after.mode.empty() && change.before->type != change.after->type;
  if (changes_type) return DiffFile(path, before, {}, why_not) + DiffFile(path, {}, after, why_not);
  return DiffFile(path, before, after, why_not);
}

}  // namespace shunt::workspace
