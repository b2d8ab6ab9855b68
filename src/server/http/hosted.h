#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "server/http/journal.h"
#include "server/http/session_terms.h"
#include "server/mcp/shared_server.h"
#include "shunt/workspace.h"

namespace shunt::server::http {

struct HostedSession {
  explicit HostedSession(const Session& its_session) : session(its_session), mcp(its_session) {}

  const Session session;
  mcp::SharedServer mcp;
};
using SessionPtr = std::shared_ptr<HostedSession>;

// An open workspace, with the handles that keep its sessions open. Thread-safe. It throws Failure
// and StoreError.
class HostedWorkspace {
 public:
  struct Setup {
    const Catalog& catalog;
    std::shared_ptr<Journal> journal;
    bool keeps_state;  // False for one that is only in memory.
    bool notifies;     // There is a webhook.
  };

  HostedWorkspace(WorkspaceRecord its_record, Workspace its_workspace, const Setup& setup);

  SessionPtr NewSession(const SessionOptions& options, double lifetime);
  // Null if there is none. It counts as in use for as long as the handle is held.
  SessionPtr UseSession(const std::string& id);
  // The same, for looking at it.
  SessionPtr FindSession(const std::string& id);
  void CloseSession(const std::string& id);

  void NoteUse();
  bool has_expired();
  // For a change that the audit does not show, or shows before it is done.
  void Revise() { is_revised_ = true; }

  // Stores what finished requests have done. `also` writes in the same transaction.
  void Save(const store::Tables::Body& also = {});
  // Ends the sessions that have been idle too long, and saves what no request will.
  void Tend();
  // Saves all, unless it is lost. The lease is the caller's to end.
  void Close();

  const WorkspaceRecord record;
  const Workspace workspace;
  const std::shared_ptr<Journal> journal;
  SessionTerms terms;

 private:
  SessionPtr Hold(const Session& session);
  void UpdateCatalog();

  const bool keeps_state_;
  const bool notifies_;
  std::atomic<bool> is_revised_{false};

  std::mutex mutex_;
  std::map<std::string, SessionPtr> sessions_;
  IdleClock clock_;
  bool has_new_end_ = false;

  std::mutex listing_;
  std::optional<std::uint64_t> listed_version_;
  std::set<std::string> listed_asks_;  // Their places in the catalog.
};
using WorkspacePtr = std::shared_ptr<HostedWorkspace>;

ListedAsk ListAsk(const std::string& workspace_id, const PendingAsk& ask);

// With the status that fits the error's code, or else `status`.
[[noreturn]] void FailWith(const Error& error, int status = 400);

template <typename T>
T OrFail(Expected<T> outcome, int status = 400) {
  if (!outcome) FailWith(outcome.error(), status);
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

}  // namespace shunt::server::http
