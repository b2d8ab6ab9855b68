#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/http/audit_log.h"
#include "server/http/claim.h"
#include "server/mcp/shared_server.h"
#include "shunt/workspace.h"

namespace shunt::server::http {

struct HostedSession {
  explicit HostedSession(const Session& its_session) : session(its_session), mcp(its_session) {}

  const Session session;
  mcp::SharedServer mcp;
  const std::shared_ptr<Usage> usage = std::make_shared<Usage>();
};
using SessionPtr = std::shared_ptr<HostedSession>;

// What the server keeps of a workspace beside its state file.
struct WorkspaceRecord {
  std::string id;
  std::string secret;                 // Signs its sessions' tokens.
  std::optional<std::string> config;  // None for the one of `-f`.
  std::string directory;              // Where the config's relative paths start.
  double created_at = 0;
  bool has_secrets = false;  // Then the config is stored sealed.
};

// A workspace, with the handles that keep its sessions open. Thread-safe. It throws Failure.
class HostedWorkspace {
 public:
  HostedWorkspace(WorkspaceRecord its_record, Workspace its_workspace,
                  std::shared_ptr<AuditLog> log);

  SessionPtr NewSession(const SessionOptions& options);
  // Null if there is none.
  SessionPtr FindSession(const std::string& id);
  void CloseSession(const SessionPtr& session);

  const WorkspaceRecord record;
  const Workspace workspace;
  const std::shared_ptr<AuditLog> audit;

 private:
  SessionPtr Hold(const Session& session);

  std::mutex mutex_;
  std::map<std::string, SessionPtr> sessions_;
};
using WorkspacePtr = std::shared_ptr<HostedWorkspace>;

// With the status that fits the error's code, or else `status`.
[[noreturn]] void FailWith(const Error& error, int status = 400);

template <typename T>
T OrFail(Expected<T> outcome, int status = 400) {
  if (!outcome) FailWith(outcome.error(), status);
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

}  // namespace shunt::server::http
