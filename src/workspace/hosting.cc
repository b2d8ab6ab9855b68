#include "shunt/hosting.h"

#include <algorithm>

#include "vfs/disk/disk.h"
#include "workspace/as_host.h"
#include "workspace/session/session_core.h"
#include "workspace/session/sessions.h"

namespace shunt {

using workspace::AsHost;

Expected<Workspace> Hosting::Open(WorkspaceConfig config, const store::Storage& storage) {
  return AsHost(config.limits, [&]() -> Expected<Workspace> {
    auto core =
        SHUNT_TRY(workspace::WorkspaceCore::Create(std::move(config), Engine::Shared().workers_));
    if (storage.tables) SHUNT_TRY(core->state.OpenState(storage, /*must_be_new=*/false));
    return Workspace(core, Session(SHUNT_TRY(workspace::OpenDefaultSession(core))));
  });
}

Expected<Workspace> Hosting::Fork(const Workspace& original, const std::string& snapshot,
                                  AuditSink audit, const store::Storage& storage) {
  WorkspaceConfig config = original.core_->config;
  config.audit = std::move(audit);
  return AsHost(config.limits, [&]() -> Expected<Workspace> {
    auto core = SHUNT_TRY(workspace::ForkCore(*original.core_, std::move(config), snapshot));
    if (storage.tables) SHUNT_TRY(core->state.OpenState(storage, /*must_be_new=*/true));
    return Workspace(core, Session(SHUNT_TRY(workspace::OpenDefaultSession(core))));
  });
}

Expected<void> Hosting::Save(const Workspace& workspace,
                             const std::function<void(store::TableWriter&)>& also) {
  workspace::WorkspaceCore& core = *workspace.core_;
  return AsHost(core.limits, [&] { return core.state.Save({}, also); });
}

Expected<void> Hosting::CopyTo(const Workspace& workspace, store::TableWriter& tables) {
  workspace::WorkspaceCore& core = *workspace.core_;
  return AsHost(core.limits, [&]() -> Expected<void> {
    return core.state.CopyTo(tables, SHUNT_TRY(workspace::CaptureWorkspace(core)));
  });
}

void Hosting::Interrupt(const Workspace& workspace) {
  workspace::SuspendSessions(*workspace.core_);
}

bool Hosting::IsIdle(const Workspace& workspace) {
  const auto holds_machine = [](const policy::RuntimeEntry& entry) {
    return entry.runtime != nullptr && entry.runtime->holds_own_machine();
  };
  workspace::WorkspaceCore& core = *workspace.core_;
  return std::ranges::all_of(core.open_sessions.All(), &workspace::SessionCore::IsIdle) &&
         std::ranges::none_of(core.router.entries(), holds_machine);
}

bool Hosting::ActsOutside(const Workspace& workspace) {
  const auto is_unconfined = [](const policy::RuntimeEntry& entry) {
    return entry.runtime != nullptr && !entry.runtime->is_confined();
  };
  const auto is_written_outside = [](const workspace::MountPlan& plan) {
    return plan.kind == workspace::MountPlan::Kind::kOutside && !plan.read_only;
  };
  const workspace::WorkspaceCore& core = *workspace.core_;
  return core.config.network.allow || !core.config.network.ask.empty() ||
         std::ranges::any_of(core.router.entries(), is_unconfined) ||
         std::ranges::any_of(core.state.mounts()->plans(), is_written_outside);
}

std::uint64_t Hosting::AsksVersion(const Workspace& workspace) {
  return workspace.core_->asks.version();
}

std::map<std::string, std::string> Hosting::IdentifyFolders(const Workspace& workspace) {
  std::map<std::string, std::string> folders;
  const workspace::MountSetPtr mounts = workspace.core_->state.mounts();
  for (const workspace::MountPlan& plan : mounts->plans()) {
    if (auto* disk = dynamic_cast<DiskBackend*>(plan.backend.get()))
      folders[plan.path] = IdentifyFolder(disk->directory()).value_or("");
  }
  return folders;
}

}  // namespace shunt
