#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "policy/admission.h"
#include "shell/dispatcher.h"
#include "workspace/audit/recorder.h"
#include "workspace/decision.h"
#include "workspace/line_history.h"

namespace shunt::workspace {

// Starts the commands of one line and of its jobs: finds each, admits it, and runs it where the
// line's placement says. The session outlives it.
class LineDispatcher final : public shell::Dispatcher {
 public:
  LineDispatcher(const WorkspaceCore& core, const policy::Admission::Setup& setup,
                 LineHistory& history, std::string_view line);

  policy::Admission& admission() { return admission_; }
  // Null without an audit.
  Recorder* recorder() { return recorder_.get(); }
  // Before the line runs.
  void Place(policy::Placement placement) { placement_ = std::move(placement); }
  // Admits each command of the line, and gives its text to `taker`. `shell` has no words.
  int HandOver(const policy::RuntimeEntry& taker, const AnalyzedLine& line, Process shell);
  std::map<std::string, std::string> TakeRuntimes();

  Result<int> Run(const Process& process) override;
  void EndJob() override;
  std::vector<std::string> Locate(std::string_view name, std::string_view search_path,
                                  const Files& files) override;
  const Command* FindSpec(std::string_view name) override;
  std::vector<std::string> CommandNames() override;
  FileSystem& file_system() override { return admission_.files(); }
  Workers* workers() override { return core_.workers.get(); }

  std::optional<int> AdmitBuiltin(const Process& process) override;
  std::optional<std::string> AdmitVariable(std::string_view name,
                                           std::optional<std::string_view> value) override;
  shell::History& history() override { return history_; }

 private:
  const policy::Rules& rules() const { return admission_.clearance().rules; }
  bool IsKnown(std::string_view name) const;
  Files FilesOf(const Process& process);

  Result<int> Start(const Process& process, bool needs_listing);
  Result<int> StartProgram(const Process& process, std::string_view name, bool needs_listing);
  int StartWhereItFits(const Process& process, std::string_view name, const policy::Seat& first,
                       bool needs_listing);
  // `program` is only for a seat in the workspace.
  int StartSeated(const Process& process, std::string_view name, const policy::Seat& seat,
                  const Command* program, bool needs_listing);
  Result<int> StartFile(const Process& process, const std::string& path);
  int StartOnRuntime(const Process& process, std::string_view name,
                     const policy::RuntimeEntry& entry);
  // The status of a command that is refused, after its message.
  std::optional<int> Admit(const Process& process, const policy::RuntimeEntry* entry,
                           bool needs_listing, policy::CommandRunPtr* run,
                           std::string_view script = {});
  void NoteRuntime(std::string_view command, const policy::RuntimeEntry& entry);

  const WorkspaceCore& core_;
  LineHistory& history_;
  const std::unique_ptr<Recorder> recorder_;
  policy::Admission admission_;
  policy::Placement placement_;

  std::mutex mutex_;
  std::map<std::string, std::string> runtimes_;
};

}  // namespace shunt::workspace
