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
  // Keeps lines from starting, once those that came before it are over.
  class Pause {
   public:
    explicit Pause(SessionCore& session);
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

    bool held() const { return held_; }  // False for a closed session.

   private:
    SessionCore& session_;
    const bool held_;
  };

  // It has no shell until Reset(). A copy is given the `quota` of its original.
  SessionCore(std::shared_ptr<WorkspaceCore> workspace, const Access& access,
              policy::Identity identity, const std::shared_ptr<Quota>& quota = nullptr);
  ~SessionCore() override;
  SessionCore(const SessionCore&) = delete;
  SessionCore& operator=(const SessionCore&) = delete;

  LineResult Run(std::string_view text, const RunOptions& options);
  Explanation Explain(std::string_view text, const RunOptions& options);
  void Cancel() { turns_.CancelRunning(); }
  void Suspend();
  void Close();

  SessionDescription Describe() const;
  const std::string& id() const { return identity_.session_id; }
  const std::string& agent_id() const { return identity_.agent_id; }
  const std::string& profile() const { return access_.clearance.profile; }
  std::string cwd() const;
  bool IsInside() const { return turns_.IsInside(); }

  // As it was before the line that is parked. Null if none is.
  SessionImagePtr ParkedImage() const;

  // The caller of these three has the turn, or the only handle.
  SessionImagePtr Image() const;
  Expected<void> Reset(const SessionImage& image);
  // To the state file, if there is one, along with the workspace's files and asks.
  Expected<void> Save();

 private:
  class Line;
  class Parking;

  static LineResult Refused(const Ending& ending, const RunOptions& options);
  LineResult DryRun(std::string_view text, const RunOptions& options, Budget& budget);
  Result<void> Perform(std::string_view name, std::string_view path,
                       const Operation& operation) override;
  Result<void> PerformAdmitted(const Operation& operation, const Budget& budget,
                               policy::Witness* witness);
  Expected<void> DescribeDryRun(SessionCore& copy, LineResult& result);
  std::shared_ptr<Parking> parking() const;
  void NoteDirectory();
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

  const bool is_copy_;
  MountSetPtr throwaway_;  // A dry run's mounts.
  std::atomic<bool> closed_{false};

  // For those who do not have the turn.
  mutable std::mutex mutex_;
  std::string cwd_ = "/";
  std::weak_ptr<Parking> parking_;              // Of the latest line that could park.
  std::shared_ptr<shell::SessionShell> shell_;  // Made and destroyed in a task.
};

}  // namespace shunt::workspace
