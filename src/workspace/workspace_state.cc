// The calls of Workspace that concern its sessions, overlays and snapshots.
#include "base/random_id.h"
#include "base/text.h"
#include "shunt/workspace.h"
#include "workspace/changes.h"
#include "workspace/config_errors.h"
#include "workspace/own_task.h"
#include "workspace/session_core.h"
#include "workspace/sessions.h"

namespace shunt {
namespace {

using workspace::Invalid;
using workspace::WorkspaceCore;

// Gives a call of the host a task, and lets no exception out.
template <typename Body>
auto AsHost(const Limits& limits, Body body) -> decltype(body()) {
  const workspace::OwnTask task(std::make_shared<Quota>(limits), workspace::kNoTimeout);
  try {
    return body();
  } catch (const Stop&) {
    const std::string_view message = TrimSpace(task.budget()->ending().message);
    return Invalid("{}", message.empty() ? "the limits leave no room for it" : message);
  } catch (const std::exception& error) {
    return Invalid("{}", error.what());
  }
}

// These calls wait for running lines, one of which would be the caller.
Expected<void> CheckNotInLine(WorkspaceCore& core) {
  if (Task::Current() == nullptr) return {};
  for (const workspace::SessionPtr& session : core.open_sessions.All()) {
    if (session->IsInside())
      return Invalid("a line's own callback cannot snapshot, restore or fork its workspace");
  }
  return {};
}

// What was done is saved also if some of it failed.
Expected<void> ThenSave(WorkspaceCore& core, const Expected<void>& outcome) {
  const Expected<void> saved = core.keeper.Save();
  return outcome ? saved : outcome;
}

}  // namespace

Expected<Workspace> Workspace::Create(WorkspaceConfig config, const Engine& engine) {
  return AsHost(config.limits, [&]() -> Expected<Workspace> {
    auto core = SHUNT_TRY(WorkspaceCore::Create(std::move(config), engine.workers_));
    if (!core->config.state.empty())
      SHUNT_TRY(core->keeper.OpenState(core->config.state, /*must_be_new=*/false));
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
  const workspace::OwnTask task(std::make_shared<Quota>(core_->limits), workspace::kNoTimeout);
  return workspace::SessionIds(*core_);
}

void Workspace::Close() const {
  const std::vector<workspace::SessionPtr> sessions = core_->open_sessions.All();
  for (const workspace::SessionPtr& session : sessions) session->Cancel();
  for (const workspace::SessionPtr& session : sessions) session->Suspend();
  const workspace::OwnTask task(std::make_shared<Quota>(core_->limits), workspace::kNoTimeout);
  core_->keeper.CloseState();
}

Expected<void> Workspace::Answer(std::string_view ask_id, AskAnswer answer) const {
  if (!core_->asks.Answer(ask_id, answer))
    return std::unexpected(Error{fmt::format("no ask '{}' is pending", ask_id), ENOENT});
  return AsHost(core_->limits, [&] { return core_->keeper.Save(); });
}

Expected<std::vector<Change>> Workspace::Changes(const Paths& paths) const {
  return AsHost(core_->limits,
                [&] { return workspace::ListChanges(*core_->keeper.mounts(), paths); });
}

Expected<std::string> Workspace::Diff(const Paths& paths) const {
  return AsHost(core_->limits,
                [&] { return workspace::DiffChanges(*core_->keeper.mounts(), paths); });
}

Expected<void> Workspace::Apply(const Paths& paths) const {
  return AsHost(core_->limits, [&] {
    return ThenSave(*core_, workspace::ApplyChanges(*core_->keeper.mounts(), paths));
  });
}

Expected<void> Workspace::Discard(const Paths& paths) const {
  return AsHost(core_->limits, [&] {
    return ThenSave(*core_, workspace::DiscardChanges(*core_->keeper.mounts(), paths));
  });
}

Expected<std::string> Workspace::Snapshot(std::string name) const {
  constexpr std::size_t kNameBytes = 4;
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<std::string> {
    if (name.empty()) name = RandomHex(kNameBytes);
    SHUNT_TRY(core_->keeper.AddSnapshot(name, SHUNT_TRY(workspace::CaptureWorkspace(*core_))));
    return name;
  });
}

std::vector<std::string> Workspace::Snapshots() const { return core_->keeper.Snapshots(); }

Expected<void> Workspace::Restore(const std::string& snapshot) const {
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<void> {
    return workspace::RestoreWorkspace(*core_, SHUNT_TRY(core_->keeper.FindSnapshot(snapshot)));
  });
}

Expected<void> Workspace::DropSnapshot(const std::string& snapshot) const {
  return AsHost(core_->limits, [&] { return core_->keeper.DropSnapshot(snapshot); });
}

Expected<Workspace> Workspace::Fork(const ForkOptions& options) const {
  SHUNT_TRY(CheckNotInLine(*core_));
  return AsHost(core_->limits, [&]() -> Expected<Workspace> {
    const workspace::WorkspaceImage image =
        SHUNT_TRY(options.snapshot.empty() ? workspace::CaptureWorkspace(*core_)
                                           : core_->keeper.FindSnapshot(options.snapshot));
    auto core = SHUNT_TRY(WorkspaceCore::Create(core_->config, core_->workers));
    core->keeper.SetDefaultSession(core_->keeper.default_session());
    SHUNT_TRY(core->keeper.Install(image));
    if (!options.state.empty())
      SHUNT_TRY(core->keeper.OpenState(options.state, /*must_be_new=*/true));
    return Workspace(core, Session(SHUNT_TRY(workspace::OpenDefaultSession(core))));
  });
}

}  // namespace shunt
