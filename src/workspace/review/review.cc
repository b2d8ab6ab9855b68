#include "workspace/review/review.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/formats/digest.h"
#include "base/formats/fields.h"
#include "base/io/reader.h"
#include "base/result.h"
#include "base/text/path.h"
#include "workspace/review/git_notes.h"
#include "workspace/review/patch.h"

namespace shunt::workspace {
namespace {

constexpr std::string_view kGone = "gone";

// The changes that are shown one by one, in the order for that.
template <typename Visit>
Expected<void> ForEachShown(std::span<const Selection> selections, const Scope& scope,
                            Visit visit) {
  for (const bool settings : {true, false}) {
    for (const Selection& selection : selections) {
      for (std::size_t i = 0; i < selection.changes.size(); ++i) {
        const std::string path = selection.PathOf(selection.changes[i]);
        const GitRole role = selection.roles[i];
        if ((role == GitRole::kSetting) != settings || !scope.Holds(path)) continue;
        if (role == GitRole::kData && !scope.ReachesInto(GitDirectoryIn(path))) continue;
        SHUNT_TRY(visit(selection, selection.changes[i], settings));
      }
    }
  }
  return {};
}

void AddGitDirectories(const Selection& selection, const Scope& scope,
                       std::vector<Change>& listed) {
  std::map<std::string, std::vector<const OverlayChange*>> by_directory;
  for (std::size_t i = 0; i < selection.changes.size(); ++i) {
    const OverlayChange& change = selection.changes[i];
    if (selection.roles[i] == GitRole::kData)
      by_directory[std::string(GitDirectoryIn(change.path))].push_back(&change);
  }
  for (const auto& [git, changes] : by_directory) {
    Change entry{JoinPath(selection.mount, git), Change::Kind::kModified, /*is_directory=*/true};
    if (scope.ReachesInto(entry.path)) continue;
    if (changes.front()->path == git) entry = DescribeChange(selection.mount, *changes.front());
    entry.conflicts = std::ranges::any_of(changes, &OverlayChange::conflicts);
    entry.notes = DescribeGitChanges(*selection.overlay, git, changes);
    listed.push_back(std::move(entry));
  }
}

// `next` gives the content piece by piece.
Expected<std::string> DigestOf(std::string_view path, FileType type, std::uint32_t mode,
                               const std::function<Chunk()>& next) {
  Digest digest = SHUNT_TRY(Digest::Start("SHA256"));
  digest.Add(fmt::format("{} {:o} ", static_cast<int>(type), mode & 0777));
  std::string index;
  for (Chunk chunk; !(chunk = next()).bytes.empty(); CheckBudget())
    IsGitIndex(path) ? void(index += chunk.bytes) : digest.Add(chunk.bytes);
  digest.Add(StagedIn(std::move(index)));
  return digest.Finish();
}

Expected<std::string> DigestOf(const OverlayChange& change) {
  if (!change.after) return std::string(kGone);
  std::uint64_t offset = 0;
  return DigestOf(change.path, change.after->type, change.after->mode, [&] {
    Chunk chunk = change.after->data.Read(offset);
    offset += chunk.bytes.size();
    return chunk;
  });
}

// For a path that is no change any more: it was applied, or the agent has taken it back.
Expected<std::string> DigestOf(Overlay& overlay, const std::string& path) {
  const auto [length, info, is_passage] = SHUNT_TRY(overlay.Lookup({}, path));
  if (length < path.size()) return std::string(kGone);
  if (!info.is_regular()) {
    std::string target = overlay.ReadLink(path).value_or("");
    return DigestOf(path, info.type, info.mode,
                    [&] { return Chunk::Own(std::exchange(target, {})); });
  }
  try {
    Reader in(SHUNT_TRY(overlay.Inspect(path)));
    return DigestOf(path, info.type, info.mode, [&] { return in.Take(); });
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

// In a manifest, it follows the digest of a change that conflicts.
std::string HostMark(const OverlayChange& change) {
  if (!change.conflicts) return "";
  if (!change.before) return fmt::format("@{}", kGone);
  return '@' + StatusOf(*change.before);
}

}  // namespace

Expected<Review> ListChanges(std::span<const Selection> selections, const Scope& scope) {
  Review review;
  std::vector<Change>& listed = review.changes;
  std::ignore =
      ForEachShown(selections, scope,
                   [&](const Selection& selection, const OverlayChange& change, bool is_setting) {
                     listed.push_back(DescribeChange(selection.mount, change));
                     listed.back().runs_on_host = is_setting;
                     return Expected<void>();
                   });
  for (const Selection& selection : selections) {
    AddGitDirectories(selection, scope, listed);
    review.ignored_count += selection.ignored.size();
    for (const std::string& path : selection.ignored) {
      if (!std::ranges::binary_search(selection.ignored, DirName(path)))
        review.ignored.push_back(path);
    }
  }
  return review;
}

Expected<std::string> DiffChanges(std::span<const Selection> selections, const Scope& scope) {
  std::string text;
  SHUNT_TRY(ForEachShown(
      selections, scope,
      [&](const Selection& selection, const OverlayChange& change, bool) -> Expected<void> {
        text += SHUNT_TRY(DiffChange(selection.mount, *selection.overlay, change));
        RequireMemory(text.size());
        return {};
      }));
  return text;
}

Expected<void> RequireAsReviewed(std::span<const Selection> selections, const Scope& scope,
                                 const std::string& review) {
  std::string obstacles;
  for (const Selection& selection : selections) {
    const Expected<std::vector<std::string>> paths = FindUnreviewed(selection, scope, review);
    if (!paths) return Fail(ESTALE, paths.error().message);
    for (const std::string& path : *paths)
      obstacles += (obstacles.empty() ? "" : "\n") + path + ": it is not as the review showed it";
  }
  return obstacles.empty() ? Expected<void>() : Fail(ESTALE, obstacles);
}

Expected<Review> MakeReview(std::span<const Selection> selections, const Scope& scope,
                            const ReviewOptions& options) {
  constexpr std::size_t kIdLength = 20;
  Review review = SHUNT_TRY(ListChanges(selections, scope));
  if (!options.omits_diff) review.diff = SHUNT_TRY(DiffChanges(selections, scope));
  if (!options.same_as.empty()) {
    SHUNT_TRY(RequireAsReviewed(selections, scope, review.id = options.same_as));
    return review;
  }
  Digest whole = SHUNT_TRY(Within("review", Digest::Start("SHA256")));
  std::vector<std::string> manifests;
  for (const Selection& selection : selections) {
    std::string& manifest = manifests.emplace_back();
    for (const OverlayChange& change : selection.changes) {
      const std::string digest = SHUNT_TRY(Within(selection.PathOf(change), DigestOf(change)));
      manifest += PackFields({change.path, digest + HostMark(change)});
    }
    whole.Add(PackFields({selection.mount, manifest}));
  }
  review.id = whole.Finish().substr(0, kIdLength);
  for (std::size_t i = 0; i < selections.size(); ++i) {
    Shelf& reviews = selections[i].overlay->reviews();
    if (!reviews.Get(review.id)) reviews.Put(review.id, manifests[i]);
  }
  return review;
}

Expected<std::vector<std::string>> FindUnreviewed(const Selection& selection, const Scope& scope,
                                                  const std::string& review) {
  const std::optional<std::string> manifest = selection.overlay->reviews().Get(review);
  if (!manifest && !selection.changes.empty())
    return Fail("there is no review '{}' of {}; review it again", review, selection.mount);
  std::map<std::string, std::string_view> shown;
  for (FieldReader fields(manifest ? *manifest : std::string_view()); !fields.done();) {
    const std::string path(fields.Next());
    const std::string_view digest = fields.Next();
    shown[path] = digest.substr(0, digest.find('@'));
  }
  std::vector<std::string> paths;
  for (const OverlayChange& change : selection.changes) {
    const auto seen = shown.extract(change.path);
    if (!seen || DigestOf(change).value_or("") != seen.mapped())
      paths.push_back(selection.PathOf(change));
  }
  for (const auto& [name, digest] : shown) {
    const std::string path = JoinPath(selection.mount, name);
    if (scope.Holds(path) && DigestOf(*selection.overlay, name).value_or("") != digest)
      paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> FindUnseenConflicts(const Selection& selection,
                                             const std::string& review) {
  const std::string manifest = selection.overlay->reviews().Get(review).value_or("");
  std::map<std::string_view, std::string_view> marks;
  for (FieldReader fields(manifest); !fields.done();) {
    const std::string_view path = fields.Next();
    const std::string_view digest = fields.Next();
    if (digest.contains('@')) marks[path] = digest.substr(digest.find('@'));
  }
  std::vector<std::string> paths;
  if (marks.empty()) return paths;
  for (const OverlayChange& change : selection.changes) {
    if (change.conflicts && marks[change.path] != HostMark(change))
      paths.push_back(selection.PathOf(change));
  }
  return paths;
}

}  // namespace shunt::workspace
