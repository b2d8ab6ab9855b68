#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "shell/session_shell.h"
#include "shunt/session.h"
#include "workspace/decision.h"
#include "workspace/file_access.h"
#include "workspace/line_history.h"
#include "workspace/session_output.h"
#include "workspace/turns.h"

namespace shunt::workspace {

// What is behind a Session.
class SessionCore final : public FileAccessAdapter {
 public:
  SessionCore(std::shared_ptr<WorkspaceCore> workspace, const Access& access, std::string agent_id);
  ~SessionCore() override;
  SessionCore(const SessionCore&) = delete;
  SessionCore& operator=(const SessionCore&) = delete;

  LineResult Run(std::string_view text, const RunOptions& options);
  Explanation Explain(std::string_view text, const RunOptions& options);
  void Cancel() { turns_.CancelRunning(); }
  void Close();

  const std::string& id() const { return identity_.session_id; }
  std::string cwd() const;

 private:
  class Line;

  Result<void> Perform(const Operation& operation) override;
  std::expected<std::shared_ptr<Budget>, Ending> TakeTurn(const RunOptions& options);
  policy::Admission::Setup AdmissionSetup() const;
  std::vector<Environment::Variable> Visible(
      const std::map<std::string, std::string>& variables) const;

  const std::shared_ptr<WorkspaceCore> workspace_;
  const Access& access_;
  const policy::Identity identity_;
  const std::shared_ptr<Quota> quota_;
  Turns turns_;
  SessionOutput output_;
  LineHistory history_;

  mutable std::mutex cwd_mutex_;
  std::string cwd_ = "/";

  std::optional<shell::SessionShell> shell_;  // Always there, but made and destroyed in a task.
};

}  // namespace shunt::workspace
