#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "policy/admission/admission.h"
#include "shell/session_shell.h"
#include "shunt/session.h"
#include "workspace/session/file_access.h"
#include "workspace/session/line_history.h"
#include "workspace/session/line_queue.h"
#include "workspace/session/session_output.h"
#include "workspace/workspace_core.h"

namespace shunt::workspace {

// What is behind a Session: its shell, its queue of lines, and its direct file calls. The Session's
// handles and its waiting lines own it. Thread-safe, except where a method needs the turn.
class SessionCore final : public FileAccessAdapter,
                          public std::enable_shared_from_this<SessionCore> {
 public:
  // It has no shell until Reset(). A copy is given the `quota` of its original.
  SessionCore(std::shared_ptr<WorkspaceCore> workspace, const policy::CompiledProfile& profile,
              policy::Identity identity, const std::shared_ptr<Quota>& quota = nullptr);
  ~SessionCore() override;
  SessionCore(const SessionCore&) = delete;
  SessionCore& operator=(const SessionCore&) = delete;

  LineResult Run(std::string_view text, const RunOptions& options);
  Explanation Explain(std::string_view text, const RunOptions& options);
  void Start(std::string text, RunOptions options, std::function<void(LineResult)> done);
  void StartExplaining(std::string text, RunOptions options, std::function<void(Explanation)> done);
  // Keeps lines from starting, once those that came before are over. A closed session gives none.
  TurnOrEnding Pause();
  void Cancel() { queue_->CancelRunning(); }
  void Suspend();
  void Close();

  SessionDescription Describe() const;
  const std::string& id() const { return identity_.session_id; }
  const std::string& agent_id() const { return identity_.agent_id; }
  const std::string& profile() const { return profile_.name; }
  std::string cwd() const;
  // Whether storing and loading it would lose nothing. No line may start meanwhile.
  bool IsIdle() const;
  bool IsInside() const { return queue_->IsInside(); }

  // As it was before the line that is parked. Null if none is.
  SessionImagePtr ParkedImage() const;
  const Limits& limits() const { return workspace_->limits; }

  // The caller of these three has the turn, or the only handle.
  SessionImagePtr Image() const;
  Expected<void> Reset(const SessionImage& image);
  // To the state file, if there is one, along with the workspace's files and asks.
  Expected<void> Save();
  // The next line gets the output that was stored with `image`.
  void TakeUnreadOutput(const SessionImage& image);

 private:
  class Line;
  class Parking;

  // Runs `work` on a pooled thread when the turn comes.
  void Enqueue(const LineQueue::Request& request,
               std::move_only_function<void(TurnOrEnding&)> work);
  LineQueue::Request RequestFor(const RunOptions& options) const;
  bool MayPark(const RunOptions& options) const;
  // Null unless this very line was parked.
  std::shared_ptr<Parking> Resume(std::string_view text, const RunOptions& options);
  LineResult RunInTurn(TurnOrEnding& turn, std::string_view text, const RunOptions& options);
  Explanation ExplainInTurn(TurnOrEnding& turn, std::string_view text, const RunOptions& options);
  static LineResult Refused(const Ending& ending, const RunOptions& options);
  LineResult DryRun(std::string_view text, const RunOptions& options, Budget& budget);
  Expected<void> Perform(std::string_view name, std::string_view path,
                         const Operation& operation) override;
  class FileRun;
  void AsCommand(std::vector<std::string> words,
                 const std::function<void(FileAccess&)>& steps) override;
  Expected<void> PerformIn(FileRun* run, std::string_view name, std::string_view path,
                           const Operation& operation);
  Expected<void> PerformAdmitted(FileRun* run, const Operation& operation, const Budget& budget,
                                 policy::AuditListener* listener);
  Expected<void> DescribeDryRun(SessionCore& copy, LineResult& result);
  std::shared_ptr<Parking> parking() const;
  void NoteDirectory();
  void SaveWhatJobsLeft();
  policy::Admission::Setup AdmissionSetup() const;
  std::vector<Environment::Variable> Visible(
      const std::map<std::string, std::string>& variables) const;

  const std::shared_ptr<WorkspaceCore> workspace_;
  const policy::CompiledProfile& profile_;
  const policy::Identity identity_;
  const std::shared_ptr<Quota> quota_;
  const std::shared_ptr<LineQueue> queue_;
  SessionOutput output_;
  LineHistory history_;
  net::LocalNetwork local_network_;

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
