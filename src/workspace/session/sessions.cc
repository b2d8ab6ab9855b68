#include "workspace/session/sessions.h"

#include <algorithm>
#include <list>
#include <set>

#include "base/random_id.h"
#include "base/result.h"
#include "workspace/session/session_core.h"

namespace shunt::workspace {
namespace {

Expected<SessionPtr> Open(const CorePtr& core, const std::string& id, const SessionImage& image) {
  auto session = std::make_shared<SessionCore>(core, *SHUNT_TRY(core->FindProfile(image.profile)),
                                               policy::Identity{id, image.agent_id});
  SHUNT_TRY(session->Reset(image));
  session->TakeUnreadOutput(image);
  core->open_sessions.Add(id, session);
  return session;
}

// Without a state file, a session that is open needs no copy beside it.
void DropKeptCopy(WorkspaceCore& core, const std::string& id) {
  if (!core.state.is_durable())
    std::ignore = core.state.Save([&](WorkspaceImage& kept) { kept.Put(id, nullptr); });
}

}  // namespace

Expected<SessionPtr> NewSession(const CorePtr& core, const SessionOptions& options) {
  SessionPtr session = SHUNT_TRY(Open(core, NewUuid(), {options.agent_id, options.profile}));
  SHUNT_TRY(session->Save());
  return session;
}

Expected<SessionPtr> OpenDefaultSession(const CorePtr& core) {
  const std::string& id = core->state.default_session();
  const SessionImagePtr kept = core->state.FindSession(id);
  SessionImage image = kept != nullptr ? *kept : SessionImage();
  image.profile.clear();
  SessionPtr session = SHUNT_TRY(Open(core, id, image));
  if (kept != nullptr) DropKeptCopy(*core, id);
  if (kept == nullptr) SHUNT_TRY(session->Save());
  return session;
}

Expected<SessionPtr> FindSession(const CorePtr& core, const std::string& id) {
  if (SessionPtr open = core->open_sessions.Find(id)) return open;
  const std::lock_guard lock(core->rearranging);
  if (SessionPtr open = core->open_sessions.Find(id)) return open;
  const SessionImagePtr kept = core->state.FindSession(id);
  if (kept == nullptr)
    return std::unexpected(Error{fmt::format("there is no session '{}'", id), ENOENT});
  SessionPtr session = SHUNT_TRY(Open(core, id, *kept));
  DropKeptCopy(*core, id);
  return session;
}

std::vector<std::string> SessionIds(WorkspaceCore& core) {
  std::set<std::string> ids;
  for (const SessionPtr& session : core.open_sessions.All()) ids.insert(session->id());
  core.state.Capture().sessions.ForEach(
      [&](const std::string& id, const SessionImagePtr& /*image*/) { ids.insert(id); });
  return {ids.begin(), ids.end()};
}

void SuspendSessions(WorkspaceCore& core) {
  const std::vector<SessionPtr> sessions = core.open_sessions.All();
  // So that the running lines end side by side.
  for (const SessionPtr& session : sessions) {
    if (session->ParkedImage() == nullptr) session->Cancel();
  }
  for (const SessionPtr& session : sessions) session->Suspend();
}

Expected<WorkspaceImage> CaptureWorkspace(WorkspaceCore& core) {
  if (core.state.is_durable()) return core.state.Capture();
  std::vector<std::pair<std::string, SessionImagePtr>> open;
  for (const SessionPtr& session : core.open_sessions.All()) {
    if (SessionImagePtr parked = session->ParkedImage()) {
      open.emplace_back(session->id(), std::move(parked));
      continue;
    }
    if (const TurnOrEnding pause = session->Pause())
      open.emplace_back(session->id(), session->Image());
  }
  WorkspaceImage image = core.state.Capture();
  for (auto& [id, session] : open) image.Put(id, std::move(session));
  return image;
}

Expected<CorePtr> ForkCore(WorkspaceCore& original, WorkspaceConfig config,
                           const std::string& snapshot) {
  const WorkspaceImage image = SHUNT_TRY(snapshot.empty() ? CaptureWorkspace(original)
                                                          : original.state.FindSnapshot(snapshot));
  CorePtr core = SHUNT_TRY(WorkspaceCore::Create(std::move(config), original.workers));
  core->state.SetDefaultSession(original.state.default_session());
  SHUNT_TRY(core->state.Install(image));
  return core;
}

Expected<void> RestoreWorkspace(WorkspaceCore& core, const WorkspaceImage& image) {
  const std::lock_guard lock(core.rearranging);
  const std::vector<SessionPtr> sessions = core.open_sessions.All();
  std::list<TurnOrEnding> pauses;
  for (const SessionPtr& session : sessions) {
    session->Cancel();
    pauses.push_back(session->Pause());
  }
  SHUNT_TRY(core.state.Install(image));
  auto pause = pauses.begin();
  for (const SessionPtr& session : sessions) {
    if (!(pause++)->has_value()) continue;
    // A later session stays as it is, but its jobs and descriptors hold files that are gone.
    const SessionImagePtr* stored = image.sessions.Find(session->id());
    SHUNT_TRY(session->Reset(stored != nullptr ? **stored : *session->Image()));
    DropKeptCopy(core, session->id());
  }
  return core.state.Save();
}

}  // namespace shunt::workspace
