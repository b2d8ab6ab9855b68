#include "server/http/hosted.h"

#include <fmt/core.h>

#include "base/unix_time.h"
#include "server/http/exchange.h"
#include "shunt/hosting.h"

namespace shunt::server::http {

HostedWorkspace::HostedWorkspace(WorkspaceRecord its_record, Workspace its_workspace,
                                 const Setup& setup)
    : record(std::move(its_record)),
      workspace(std::move(its_workspace)),
      journal(setup.journal),
      keeps_state_(setup.keeps_state),
      notifies_(setup.notifies) {
  journal->acts_outside = Hosting::ActsOutside(workspace);
  if (keeps_state_) terms.Load(*journal->lease->tables());
  for (const ListedAsk& ask : setup.catalog.AsksOf(record.id)) listed_asks_.insert(ask.place);
  if (record.idle_lifetime == 0) return;
  clock_ = {std::max<std::int64_t>(ToMilliseconds(record.idle_lifetime), 1)};
  NoteUse();
}

SessionPtr HostedWorkspace::Hold(const Session& session) {
  const std::lock_guard lock(mutex_);
  SessionPtr& held = sessions_[session.id()];
  if (held == nullptr) held = std::make_shared<HostedSession>(session);
  return held;
}

SessionPtr HostedWorkspace::NewSession(const SessionOptions& options, double lifetime) {
  SessionPtr made = Hold(OrFail(workspace.NewSession(options)));
  terms.SetLifetime(made->session.id(), lifetime);
  return made;
}

SessionPtr HostedWorkspace::UseSession(const std::string& id) {
  const SessionPtr held = FindSession(id);
  if (held == nullptr) return nullptr;
  terms.NoteUse(id);
  return {held.get(), [this, held](HostedSession*) { terms.NoteUse(held->session.id()); }};
}

// The workspace is always asked, since it knows which sessions a close or a restore has left.
SessionPtr HostedWorkspace::FindSession(const std::string& id) {
  const Expected<Session> session = workspace.FindSession(id);
  if (!session && session.error().code == ENOENT) return nullptr;
  return Hold(OrFail(session, 409));
}

void HostedWorkspace::CloseSession(const std::string& id) {
  if (const Expected<Session> session = workspace.FindSession(id)) session->Close();
  terms.Forget(id, /*may_return=*/!workspace.Snapshots().empty());
  Revise();
  const std::lock_guard lock(mutex_);
  sessions_.erase(id);
}

void HostedWorkspace::NoteUse() {
  const std::lock_guard lock(mutex_);
  has_new_end_ |= clock_.NoteUse();
}

bool HostedWorkspace::has_expired() {
  const std::lock_guard lock(mutex_);
  return clock_.has_run_out();
}

// It comes before the state, so that after a crash no ask waits unseen.
void HostedWorkspace::UpdateCatalog() {
  const std::lock_guard listing(listing_);
  std::unique_lock lock(mutex_);
  const bool has_new_end = std::exchange(has_new_end_, false);
  const std::int64_t end = clock_.stored_end;
  lock.unlock();
  const std::uint64_t version = Hosting::AsksVersion(workspace);
  const bool has_other_asks = std::exchange(listed_version_, version) != version;
  if (!has_new_end && !has_other_asks) return;
  journal->ChangeCatalog([&](store::Writer& writer) {
    if (has_new_end) Catalog::SetIdleUntil(writer, record.id, end);
    std::set<std::string> gone = std::exchange(listed_asks_, {});
    for (const PendingAsk& pending : workspace.Asks()) {
      const ListedAsk ask = ListAsk(record.id, pending);
      if (gone.erase(ask.place) == 0) Catalog::AddAsk(writer, ask, notifies_);
      listed_asks_.insert(ask.place);
    }
    for (const std::string& place : gone) Catalog::RemoveAsk(writer, place);
  });
}

void HostedWorkspace::Save(const store::Tables::Body& also) {
  journal->Check();
  UpdateCatalog();
  if (!keeps_state_) return also ? journal->Commit(also) : void();
  const Expected<void> saved = Hosting::Save(workspace, [&](store::TableWriter& tables) {
    terms.WriteChanges(tables);
    if (also) also(tables);
  });
  if (!saved) journal->Lose(saved.error().message);
  journal->Check();
}

void HostedWorkspace::Tend() {
  bool has_changed = keeps_state_ && journal->has_unsaved_record();
  for (const std::string& id : terms.Expired()) {
    std::unique_lock lock(mutex_);
    const auto held = sessions_.find(id);
    const bool is_in_use = held != sessions_.end() && held->second.use_count() > 1;
    lock.unlock();
    is_in_use ? terms.NoteUse(id) : CloseSession(id);
    has_changed = true;
  }
  has_changed ? Save() : UpdateCatalog();
  if (is_revised_.exchange(false))
    journal->ChangeCatalog([&](store::Writer& writer) { Catalog::Revise(writer, record.id); });
}

void HostedWorkspace::Close() {
  workspace.Close();
  if (!journal->is_lost()) UpdateCatalog();
}

ListedAsk ListAsk(const std::string& workspace_id, const PendingAsk& ask) {
  Json described = Json::parse(ask.ToJson());
  described["workspace_id"] = workspace_id;
  return {fmt::format("{:017.6f}-{}-{}", ask.time, workspace_id, ask.id), workspace_id,
          Dump(described)};
}

void FailWith(const Error& error, int status) {
  switch (error.code) {
    case ENOENT: status = 404; break;
    case EACCES:
    case EPERM:
    case EROFS: status = 403; break;
    case EEXIST:
    case ESTALE:
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY: status = 409; break;
    case ENOSPC: status = 507; break;
    case EIO: status = 500; break;
    case EAGAIN: throw Unavailable(error.message);
    default: break;
  }
  throw Failure{status, error.message};
}

}  // namespace shunt::server::http
