#include "server/http/hosted.h"

#include "server/http/exchange.h"

namespace shunt::server::http {

HostedWorkspace::HostedWorkspace(WorkspaceRecord its_record, Workspace its_workspace,
                                 std::shared_ptr<AuditLog> log)
    : record(std::move(its_record)), workspace(std::move(its_workspace)), audit(std::move(log)) {}

SessionPtr HostedWorkspace::Hold(const Session& session) {
  const std::lock_guard lock(mutex_);
  SessionPtr& held = sessions_[session.id()];
  if (held == nullptr) held = std::make_shared<HostedSession>(session);
  return held;
}

SessionPtr HostedWorkspace::NewSession(const SessionOptions& options) {
  return Hold(OrFail(workspace.NewSession(options)));
}

// The workspace is always asked, since it knows which sessions a close or a restore has left.
SessionPtr HostedWorkspace::FindSession(const std::string& id) {
  const Expected<Session> session = workspace.FindSession(id);
  if (!session && session.error().code == ENOENT) return nullptr;
  return Hold(OrFail(session, 409));
}

void HostedWorkspace::CloseSession(const SessionPtr& session) {
  {
    const std::lock_guard lock(mutex_);
    sessions_.erase(session->session.id());
  }
  session->session.Close();
}

void FailWith(const Error& error, int status) {
  switch (error.code) {
    case ENOENT: status = 404; break;
    case EACCES:
    case EPERM:
    case EROFS: status = 403; break;
    case EEXIST:
    case EISDIR:
    case ENOTDIR:
    case ENOTEMPTY: status = 409; break;
    case ENOSPC: status = 507; break;
    case EIO: status = 500; break;
    default: break;
  }
  throw Failure{status, error.message};
}

}  // namespace shunt::server::http
