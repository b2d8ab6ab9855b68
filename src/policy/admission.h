#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/asks.h"
#include "policy/clearance.h"
#include "policy/repository_guard.h"
#include "vfs/view.h"

namespace shunt::policy {

// "<command>: policy denied: <reason>" or its kin, as a whole line.
std::string DescribeRefusal(std::string_view command, const Refusal& refusal);

inline constexpr int kRefusedStatus = 126;

// A process that a real program started, or tried to.
struct ChildRecord {
  std::vector<std::string> words;
  std::string cwd;
  std::optional<Refusal> refusal;
};

// Admits the commands, file operations and variable writes of one line and its jobs. A pending ask
// ends the line. Thread-safe. What it is given must outlive it.
class Admission final : private Gate {
 public:
  struct Setup {
    const Clearance& clearance;
    const Identity& identity;
    AskLedger& asks;
    std::shared_ptr<const MountTable> mounts;
    const HistorySource* history = nullptr;
    bool is_audited = false;
    bool is_dry_run = false;
    Surroundings* surroundings = nullptr;
  };

  // A command as it is about to run.
  struct Attempt {
    std::span<const std::string> words;
    std::string_view cwd;
    std::string_view runtime;
    bool needs_listing = true;
    bool has_own_files = false;  // Its operations will not pass here, so its operands are judged.
    bool hears_hooks = true;
  };

  explicit Admission(const Setup& setup);

  const Clearance& clearance() const { return setup_.clearance; }
  const Identity& identity() const { return setup_.identity; }
  const MountTable& mounts() const { return *setup_.mounts; }
  bool is_dry_run() const { return setup_.is_dry_run; }
  FileSystem& files() { return view_; }
  // What policy scripts see: path rules apply, hooks do not, and nothing can be changed.
  Files ScriptFiles(std::string_view cwd) { return {script_view_, {.cwd = cwd}}; }

  // Asks the rules and hooks, and nobody else. It notes nothing.
  Judgment Judge(const Attempt& attempt);
  // Applies the path rules to the text of a command's paths.
  void JudgePaths(const RouteCommand& command, Judgment& judgment) const;
  // Nothing if `asks` are all approved for these words.
  std::optional<Refusal> Settle(std::span<const Refusal> asks, std::span<const std::string> words,
                                std::string_view cwd, AskLedger::Use use,
                                std::string_view path = {});

  // Judges, and settles the asks. Conclude() must follow.
  std::optional<Refusal> DecideCommand(const Attempt& attempt);

  // These return the refusal, having noted it.
  std::optional<Refusal> Conclude(std::string_view command, std::optional<Refusal> refusal);
  std::optional<Refusal> AdmitCommand(const Attempt& attempt);
  std::optional<Refusal> AdmitPaths(const RouteCommand& command, std::string_view cwd);
  std::optional<Refusal> AdmitVariable(std::string_view name,
                                       std::optional<std::string_view> value);

  void Note(const Refusal& refusal);
  std::optional<Refusal> first_refusal() const;
  // These are only kept for an audit. The paths are sorted.
  void NoteChild(std::span<const std::string> words, std::string_view cwd,
                 const std::optional<Refusal>& refusal);
  std::vector<ChildRecord> children() const;
  std::vector<std::string> changed_paths() const;
  // Adds what the pre_command hooks said when a command with these words was admitted.
  void RecallHooks(const std::vector<std::string>& words, Judgment& judgment) const;

 private:
  class ScriptGate final : public Gate {
   public:
    ScriptGate(const Rules& rules, RepositoryGuard& repositories)
        : rules_(rules), repositories_(repositories) {}
    bool Hides(std::string_view path) override { return rules_.HidesPath(path); }
    bool hides_paths() const override { return rules_.hides_paths(); }
    Result<void> Admit(const Caller& caller, FileOp op, std::string_view path,
                       bool probing) override;
    void Changed(FileOp /*op*/, std::string_view /*path*/) override {}

   private:
    const Rules& rules_;
    RepositoryGuard& repositories_;
  };

  bool Hides(std::string_view path) override { return clearance().rules.HidesPath(path); }
  bool hides_paths() const override { return clearance().rules.hides_paths(); }
  Result<void> Admit(const Caller& caller, FileOp op, std::string_view path, bool probing) override;
  Result<void> AdmitMove(const Caller& caller, std::string_view from, std::string_view to) override;
  void Changed(FileOp op, std::string_view path) override;

  Result<void> ConcludeFileOp(const Caller& caller, FileOp op, std::string_view path,
                              Judgment judgment);
  Result<void> GuardRepository(const Caller& caller, FileOp op, std::string_view path,
                               bool probing);
  template <typename Context>
  void Identify(Context& ctx) const {
    ctx.session_id = setup_.identity.session_id;
    ctx.agent_id = setup_.identity.agent_id;
    ctx.profile = clearance().profile;
  }

  const Setup setup_;
  RepositoryGuard repositories_;
  ScriptGate script_gate_;
  View view_;
  View script_view_;

  mutable std::mutex mutex_;
  std::optional<Refusal> first_refusal_;
  std::set<std::string, std::less<>> changed_;
  std::vector<ChildRecord> children_;
  MemoryCharge audit_charge_;
  std::map<std::vector<std::string>, Judgment> objections_;
  // One approval covers all that a run of a command does: its words, and the asks' reasons.
  std::set<std::pair<std::vector<std::string>, std::string>> approved_runs_;
  std::atomic<bool> has_approved_runs_{false};
};

}  // namespace shunt::policy
