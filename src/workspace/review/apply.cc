#include "workspace/review/apply.h"

#include <fcntl.h>

#include "base/diff/merge.h"
#include "base/diff/unified.h"
#include "base/result.h"
#include "base/tasks/own_task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "vfs/overlay/transaction.h"
#include "workspace/audit/records.h"
#include "workspace/review/patch.h"
#include "workspace/review/review.h"

namespace shunt::workspace {
namespace {

using policy::Json;

// The transaction's errors start with a path in the folder.
Expected<void> InMount(const std::string& mount, const Expected<void>& outcome) {
  if (outcome) return {};
  return Fail("{}", outcome.error().message.empty() ? mount + ": " + outcome.error().Message()
                                                    : JoinPath(mount, outcome.error().message));
}

Expected<void> CheckFolder(const Selection& selection, bool force) {
  if (selection.overlay->folder() == nullptr) return {};
  DiskBackend& host = *selection.overlay->folder();
  const std::string open = SHUNT_TRY(Within(host.root(), IdentifyFolder(host.directory())));
  if (IdentifyFolder(AT_FDCWD, host.root().c_str()).value_or("") != open) {
    return Fail("{}: {} was moved or replaced after the workspace opened it", selection.mount,
                host.root());
  }
  if (force || selection.overlay->origin().value_or(open) == open) return {};
  return Fail("{}: {} is not the folder that the changes were made on; force applies them anyway",
              selection.mount, host.root());
}

std::optional<std::string> TryMerge(Overlay& overlay, const OverlayChange& change) {
  constexpr std::uint64_t kLargest = 32 << 20;
  if (!change.before || !change.after || !change.before->is_regular() ||
      change.after->type != FileType::kRegular ||
      std::max(change.before->size, change.after->data.size()) > kLargest ||
      !GitDirectoryIn(change.path).empty())
    return std::nullopt;
  const std::optional<std::string> base = overlay.BaseText(change);
  const Expected<std::string> theirs = ReadBefore(overlay.lower(), change);
  const std::string ours = change.after->data.ReadAll();
  if (!base || !theirs || diff::LooksBinary(*theirs) || diff::LooksBinary(ours))
    return std::nullopt;
  return diff::Merge(*base, ours, *theirs);
}

Json ListPaths(std::span<const Selection> selections) {
  Json paths = Json::array();
  for (const Selection& selection : selections) {
    for (const OverlayChange& change : selection.changes) paths.push_back(selection.PathOf(change));
  }
  return paths;
}

Expected<void> CheckSize(std::span<const Selection> selections, std::size_t limit) {
  std::size_t bytes = 0;
  for (const Selection& selection : selections) {
    for (const OverlayChange& change : selection.changes) {
      if (!change.after) continue;
      const FileData& data = change.after->data;
      bytes += DiskAccount::kBlockSize + std::min<std::uint64_t>(data.size(), data.stored());
    }
  }
  if (bytes <= limit) return {};
  return Fail("it would write {} bytes, over the disk limit of {} (limits.disk)", bytes,
              SizeText(limit));
}

// A file that the workspace has moved. Its only copy is lost if `from` is applied and `to` is not.
struct PendingMove {
  std::string from;
  std::string to;
};

// Sorted by `to`.
Expected<std::vector<PendingMove>> FindMoves(const std::string& mount, Overlay& overlay) {
  const std::vector<OverlayChange> changes = SHUNT_TRY(Within(mount, overlay.Changes()));
  std::vector<PendingMove> moves;
  for (const OverlayChange& change : changes) {
    if (!change.after) continue;
    const std::string from = overlay.MovedFrom(change.path);
    const auto source = std::ranges::lower_bound(changes, from, {}, &OverlayChange::path);
    if (source != changes.end() && source->path == from && !source->after)
      moves.push_back({JoinPath(mount, from), JoinPath(mount, change.path)});
  }
  return moves;
}

// With the old names of what was moved into `scope`, so that a discard brings those back.
std::vector<std::string> WithOldNames(const MountSet& mounts, const Scope& scope) {
  std::vector<std::string> paths(scope.tops().begin(), scope.tops().end());
  for (const auto& [mount, overlay] : mounts.overlays()) {
    if (!scope.Meets(mount) || scope.Holds(mount)) continue;
    for (auto& [from, to] : FindMoves(mount, *overlay).value_or(std::vector<PendingMove>())) {
      if (scope.Holds(to) && !scope.Holds(from) && !IsWithin(from, paths.back()))
        paths.push_back(std::move(from));
    }
  }
  return paths;
}

class Application {
 public:
  Application(WorkspaceCore& core, std::span<const std::string> paths, const ApplyOptions& options)
      : core_(core), paths_(paths), options_(options) {}

  // Everything that can be taken back.
  Expected<void> Prepare() {
    const Scope scope = SHUNT_TRY(Scope::Of(*mounts_, paths_));
    for (const auto& [mount, overlay] : mounts_->overlays()) {
      if (scope.Meets(mount)) frozen_.push_back(overlay->Freeze());
    }
    selections_ = SHUNT_TRY(Select(*mounts_, scope, options_.ignored));
    for (Selection& selection : selections_) SHUNT_TRY(Check(selection, scope));
    if (!obstacles_.empty()) return Fail("{}", Join(obstacles_, "\n"));
    SHUNT_TRY(CheckSize(selections_, core_.limits.disk));
    for (const auto& [overlay, change, text] : merges_)
      SHUNT_TRY(Within(change->path, overlay->Rebase(*change, text)));
    // The next apply must find the merged files, should this one be interrupted.
    if (!merges_.empty()) SHUNT_TRY(core_.state.Save());

    for (const Selection& selection : selections_) {
      if (selection.changes.empty())
        SHUNT_TRY(InMount(selection.mount, StartTransaction(*selection.overlay)->Begin()));
    }
    for (const Selection& selection : selections_) {
      if (selection.changes.empty()) continue;
      Transaction& transaction =
          *transactions_.emplace_back(selection.mount, StartTransaction(*selection.overlay)).second;
      SHUNT_TRY(InMount(selection.mount, transaction.Begin()));
      SHUNT_TRY(InMount(selection.mount, transaction.Stage(selection.changes, options_.force)));
    }
    for (const Selection& selection : selections_)
      SHUNT_TRY(
          InMount(selection.mount, VerifyUnchanged(selection.overlay->lower(), selection.changes)));
    CheckBudgetNow();
    return Within("the audit cannot be written", Record(ListPaths(selections_), {}));
  }

  Expected<void> Switch() {
    for (auto& [mount, transaction] : transactions_)
      SHUNT_TRY(InMount(mount, transaction->Switch()));
    transactions_.clear();
    for (const Selection& selection : selections_)
      SHUNT_TRY(Within(selection.mount, selection.overlay->Settle(selection.changes)));
    return {};
  }

  Expected<void> Record(Json files, Json error) const {
    return WriteRecord(
        core_, "apply",
        DoneBy(options_.by, {{"paths", paths_},
                             {"review", options_.review.empty() ? Json() : Json(options_.review)},
                             {"force", options_.force},
                             {"merge", options_.merge},
                             {"ignored", options_.ignored},
                             {"files_changed", std::move(files)},
                             {"error", std::move(error)}}));
  }

 private:
  Expected<void> Check(Selection& selection, const Scope& scope) {
    if (selection.changes.empty() && !selection.overlay->origin() && options_.review.empty())
      return {};
    SHUNT_TRY(CheckFolder(selection, options_.force));
    if (!options_.review.empty()) {
      for (const std::string& path : SHUNT_TRY(FindUnreviewed(selection, scope, options_.review)))
        obstacles_.push_back(path + ": it is not as the review showed it");
    }
    if (!options_.review.empty() && options_.force) {
      for (const std::string& path : FindUnseenConflicts(selection, options_.review))
        obstacles_.push_back(path + ": the host has changed it since the review");
    }
    if (!options_.force && !scope.Holds(selection.mount)) {
      for (const auto& [from, to] : SHUNT_TRY(FindMoves(selection.mount, *selection.overlay))) {
        if (scope.Holds(from) && !scope.Holds(to))
          obstacles_.push_back(fmt::format("{}: it was moved to {}; apply both", from, to));
      }
    }
    for (OverlayChange& change : selection.changes) {
      if (!change.conflicts) continue;
      std::optional<std::string> merged = TryMerge(*selection.overlay, change);
      if (merged && options_.merge) {
        merges_.emplace_back(selection.overlay, &change, *std::move(merged));
      } else if (!options_.force) {
        const char* advice = merged           ? "; a merge can combine the edits"
                             : options_.merge ? ", and the edits cannot be merged"
                                              : "";
        obstacles_.push_back(fmt::format("{}: the host has changed it meanwhile{}",
                                         selection.PathOf(change), advice));
      }
    }
    return {};
  }

  WorkspaceCore& core_;
  const std::span<const std::string> paths_;
  const ApplyOptions& options_;
  const MountSetPtr mounts_ = core_.state.mounts();
  std::vector<std::unique_lock<TaskMutex>> frozen_;
  std::vector<Selection> selections_;
  std::vector<std::string> obstacles_;
  std::vector<std::tuple<Overlay*, OverlayChange*, std::string>> merges_;
  std::vector<std::pair<std::string, std::unique_ptr<Transaction>>> transactions_;  // By mount.
};

}  // namespace

Expected<void> ApplyChanges(WorkspaceCore& core, std::span<const std::string> paths,
                            const ApplyOptions& options) {
  const std::lock_guard lock(core.rearranging);
  Application application(core, paths, options);
  Budget& budget = Task::Current()->budget();
  Expected<void> outcome;
  try {
    outcome = application.Prepare();
  } catch (const Stop&) {
    outcome = Fail("{}", TrimSpace(budget.ending().message));
  }
  const OwnTask unstoppable(budget.quota(), kNoTimeout);
  budget.Finish();
  if (!outcome) {
    outcome.error().message.insert(0, "nothing was applied:\n");
  } else if (outcome = application.Switch(); !outcome) {
    outcome.error().message.insert(
        0, "the apply stopped half-way. Nothing is lost, and the next one finishes it:\n");
  }
  if (!outcome) std::ignore = application.Record(Json::array(), outcome.error().message);
  const Expected<void> saved = core.state.Save();
  return outcome ? saved : outcome;
}

Expected<void> DiscardChanges(WorkspaceCore& core, std::span<const std::string> paths,
                              const std::string& review, const std::string& by) {
  const MountSetPtr mounts = core.state.mounts();
  const Scope named = SHUNT_TRY(Scope::Of(*mounts, paths));
  if (!review.empty())
    SHUNT_TRY(RequireAsReviewed(SHUNT_TRY(Select(*mounts, named, /*with_ignored=*/false)), named,
                                review));
  const Scope scope = SHUNT_TRY(Scope::Of(*mounts, WithOldNames(*mounts, named)));
  if (core.audit) {
    Json dropped = Json::array();
    // A folder that cannot be read must not keep its changes from being dropped.
    if (const auto selections = Select(*mounts, scope, /*with_ignored=*/true))
      dropped = ListPaths(*selections);
    SHUNT_TRY(Within(
        "the audit cannot be written",
        WriteRecord(core, "discard", DoneBy(by, {{"paths", paths}, {"files_changed", dropped}}))));
  }
  for (const std::string& top : scope.tops()) {
    for (const auto& [path, overlay] : mounts->overlays()) {
      if (IsWithin(path, top) || IsWithin(top, path))
        SHUNT_TRY(Within(top, overlay->Discard(Mount{path}.Relative(top))));
    }
  }
  return {};
}

}  // namespace shunt::workspace
