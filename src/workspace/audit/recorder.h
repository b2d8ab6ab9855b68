#pragma once

#include <chrono>
#include <mutex>
#include <set>
#include <string>

#include "policy/admission/listener.h"
#include "toolkit/process.h"
#include "workspace/audit/records.h"

namespace shunt::workspace {

// Collects what one line and its jobs do, or one direct file call, and writes the records of that.
// Thread-safe. The workspace and the identity outlive it.
class Recorder final : public policy::AuditListener {
 public:
  // How a call that ran the line has returned.
  enum class Stage : std::uint8_t { kEnded, kParked, kDropped };

  // A file call has no `line`.
  Recorder(const WorkspaceCore& core, const policy::Identity& identity, const std::string& profile,
           std::optional<std::string_view> line, bool is_dry_run);

  // Before anything runs, and before a parked line goes on. `env` is what the line exports.
  Expected<void> Start(const RecordedDecision& decision, Environment env);
  Expected<void> End(const RecordedDecision& decision, const LineResult& result, bool has_asked,
                     Stage stage);
  Expected<void> EndFileCall(std::string_view operation, std::string_view path,
                             const Expected<void>& outcome);

  // A program is about to run. `is_public` says that its name cannot be a secret.
  void OnCommand(const Process& process, std::string_view runtime, bool is_public);
  // Once the line is over: writes what its jobs have done since the last call.
  void ReportJobs();

  void OnChange(std::string_view path) override;
  void OnRefusal(const Refusal& refusal) override;
  void OnChild(std::span<const std::string> words, std::string_view cwd,
               const std::optional<Refusal>& refusal) override;
  void OnConnection(const policy::ConnectionEvent& event) override;
  void OnAsk(const PendingAsk& ask) override;
  void OnAnswer(const PendingAsk& ask, AskAnswer answer) override;

 private:
  // What no record holds yet.
  struct Activity {
    policy::Json ran = policy::Json::array();
    policy::Json children = policy::Json::array();
    policy::Json connections = policy::Json::array();
    policy::Json refusals = policy::Json::array();
    std::set<std::string> files_changed;
    MemoryCharge charge;
  };

  bool MayShow(std::string_view word) const;
  std::vector<std::string> Withhold(std::span<const std::string> words) const;
  void AddOnce(policy::Json Activity::* list, policy::Json entry);
  policy::Json TakeActivity();
  Expected<void> Write(
      std::string_view event, policy::Json keys,
      std::chrono::system_clock::time_point time = std::chrono::system_clock::now()) const;
  // Ends the line or job unless the record is written.
  void Require(std::string_view event, const policy::Json& keys) const;

  const WorkspaceCore& core_;
  const policy::Identity& identity_;
  const std::string& profile_;
  const std::optional<std::string> line_;
  const bool is_dry_run_;
  const std::string id_;

  std::mutex mutex_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  Environment env_;
  bool words_withheld_ = false;
  Activity activity_;
  std::set<std::string, std::less<>> public_names_;
  std::set<std::string> seen_;  // Of the three lists, so that a loop does not repeat them.
  std::size_t seen_bytes_ = 0;
  std::atomic<bool> is_over_{false};
};

}  // namespace shunt::workspace
