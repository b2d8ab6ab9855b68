// The calls of Workspace that concern its sessions, overlays and snapshots.
#include "base/random_id.h"
#include "base/result.h"
#include "base/tasks/own_task.h"
#include "base/text/text.h"
#include "shunt/workspace.h"
#include "workspace/as_host.h"
#include "workspace/audit/records.h"
#include "workspace/review/apply.h"
#include "workspace/review/review.h"
#include "workspace/session/session_core.h"
#include "workspace/session/sessions.h"

namespace shunt {
namespace {

using workspace::AsHost;
using workspace::WorkspaceCore;

// These calls wait for running lines, one of which would be the caller.
Expected<void> CheckNotInLine(WorkspaceCore& core) {
  if (Task::Current() == nullptr && HostCall::Current() == nullptr) return {};
  for (const workspace::SessionPtr& session : core.open_sessions.All()) {
    if (session->IsInside())
      return Fail("a line's own callback cannot snapshot, restore or fork its workspace");
  }
  return {};
}

// What was done is saved also if some of it failed.
Expected<void> ThenSave(WorkspaceCore& core, const Expected<void>& outcome) {
  const Expected<void> saved = core.state.Save();
  return outcome ? saved : outcome;
}

// Gives `show` the changes at or below `paths`.
template <typename Show>
auto WithChanges(WorkspaceCore& core, const Workspace::Paths& paths, const ReviewOptions& options,
                 Show show) {
  using Outcome =
      std::invoke_result_t<Show, std::span<const workspace::Selection>, const workspace::Scope&>;
  return AsHost(core.limits, [&]() -> Outcome {
    const workspace::MountSetPtr mounts = core.state.mounts();
    const workspace::Scope scope = SHUNT_TRY(workspace::Scope::Of(*mounts, paths));
    const std::vector<workspace::Selection> selections =
        SHUNT_TRY(workspace::Select(*mounts, scope, options.ignored));
    return show(selections, scope);
  });
}

Expected<void> Record(const WorkspaceCore& core, std::string_view event, const policy::Json& keys,
                      const policy::Identity* identity = nullptr) {
  return Within("the audit cannot be written", workspace::WriteRecord(core, event, keys, identity));
}

}  // namespace

Expected<Workspace> Workspace::Create(WorkspaceConfig config, const Engine& engine) {
  return AsHost(config.limits, [&]() -> Expected<Workspace> {
    auto core = SHUNT_TRY(WorkspaceCore::Create(std::move(config), engine.workers_));
    if (!core->config.state.empty())
      SHUNT_TRY(core->state.OpenState(core->config.state, /*must_be_new=*/false));
    return Workspace(core, Session(SHUNT_TRY(workspace::OpenDefaultSession(core))));
  });
}

Expected<Session> Workspace::NewSession(const SessionOptions& options) const {
  return AsHost(core_->limits, [&]() -> Expected<Session> {
    return Session(SHUNT_TRY(workspace::NewSession(core_, options)));
  });
}

Expected<Session> Workspace::FindSession(const std::string& id) const {
  return AsHost(core_->limits, [&]() -> Expected<Session> {
    return Session(SHUNT_TRY(workspace::FindSession(core_, id)));
  });
}

std::vector<std::string> Workspace::Sessions() const {
  const OwnTask task(std::make_shared<Quota>(core_->limits), kNoTimeout);
  return workspace::SessionIds(*core_);
}

void Workspace::Close() const {
  workspace::SuspendSessions(*core_);
  const OwnTask task(std::make_shared<Quota>(core_->limits), kNoTimeout);
  core_->state.CloseState();
}

Expected<void> Workspace::Answer(std::string_view ask_id, AskAnswer answer,
                                 std::string_view by) const {
  const auto unknown =
      std::unexpected(Error{fmt::format("no ask '{}' is pending", ask_id), ENOENT});
  const std::vector<PendingAsk> pending = core_->asks.Pending();
  const auto ask = std::ranges::find(pending, ask_id, &PendingAsk::id);
  if (ask == pending.end()) return unknown;
  return AsHost(core_->limits, [&]() -> Expected<void> {
    const policy::Identity asker{ask->session_id, ask->agent_id};
    SHUNT_TRY(Record(*core_, "answer",
                     {{"profile", ask->profile},
                      {"ask_id", ask_id},
                      {"answer", workspace::NameOf(answer)},
                      {"by", by},
                      {"line", ask->line},
                      {"reason", ask->reason}},
                     &asker));
    return core_->asks.Answer(ask_id, answer) ? core_->state.Save() : unknown;
  });
}

Expected<std::vector<Change>> Workspace::Changes(const Paths& paths,
                                                 const ReviewOptions& options) const {
  return SHUNT_TRY(WithChanges(*core_, paths, options, workspace::ListChanges)).changes;
}

Expected<std::string> Workspace::Diff(const Paths& paths, const ReviewOptions& options) const {
  return WithChanges(*core_, paths, options, workspace::DiffChanges);
}

Expected<shunt::Review> Workspace::Review(const Paths& paths, const ReviewOptions& options) const {
  if (options.lists_only) return WithChanges(*core_, paths, options, workspace::ListChanges);
  Expected<shunt::Review> review = WithChanges(
      *core_, paths, options,
      [&](std::span<const workspace::Selection> selections, const workspace::Scope& scope) {
        return workspace::MakeReview(selections, scope, options);
      });
  // On a full disk it can still be looked at, and a later apply that lacks it says so.
  if (review) std::ignore = AsHost(core_->limits, [&] { return core_->state.Save(); });
  return review;
}

Expected<void> Workspace::Apply(const Paths& paths, const ApplyOptions& options) const {
  return AsHost(core_->limits, [&] {
    if (options.cancel) options.cancel->state_->Watch(Task::Current()->budget().shared_from_this());
    return workspace::ApplyChanges(*core_, paths, options);
  });
}

Expected<void> Workspace::Discard(const Paths& paths, const std::string& review,
                                  const std::string& by) const {
  return AsHost(core_->limits, [&] {
    return ThenSave(*core_, workspace::DiscardChanges(*core_, paths, review, by));
  });
}

Expected<std::string> Workspace::Snapshot(std::string name) const {
  constexpr std::size_t kNameBytes = 4;
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<std::string> {
    if (name.empty()) name = RandomHex(kNameBytes);
    SHUNT_TRY(core_->state.AddSnapshot(name, SHUNT_TRY(workspace::CaptureWorkspace(*core_)),
                                       core_->limits.snapshots));
    return name;
  });
}

std::vector<std::string> Workspace::Snapshots() const { return core_->state.Snapshots(); }

Expected<void> Workspace::Restore(const std::string& snapshot, const std::string& by) const {
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<void> {
    const workspace::WorkspaceImage image = SHUNT_TRY(core_->state.FindSnapshot(snapshot));
    SHUNT_TRY(Record(*core_, "restore", workspace::DoneBy(by, {{"snapshot", snapshot}})));
    return workspace::RestoreWorkspace(*core_, image);
  });
}

Expected<void> Workspace::DropSnapshot(const std::string& snapshot) const {
  return AsHost(core_->limits, [&] { return core_->state.DropSnapshot(snapshot); });
}

Expected<Workspace> Workspace::Fork(const ForkOptions& options) const {
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<Workspace> {
    auto core = SHUNT_TRY(workspace::ForkCore(*core_, core_->config, options.snapshot));
    if (!options.state.empty())
      SHUNT_TRY(core->state.OpenState(options.state, /*must_be_new=*/true));
    return Workspace(core, Session(SHUNT_TRY(workspace::OpenDefaultSession(core))));
  });
}

}  // namespace shunt
