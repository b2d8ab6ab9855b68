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

#include "base/seldom.h"
#include "policy/admission/asks.h"
#include "policy/admission/command_texts.h"
#include "policy/admission/repository_guard.h"
#include "policy/compiled_profile.h"
#include "vfs/view.h"

namespace shunt::policy {

// "<command>: policy denied: <reason>" or its kin, as a whole line.
std::string DescribeRefusal(std::string_view command, const Refusal& refusal);

inline constexpr int kRefusedStatus = 126;

// Admits the commands, file operations and variable writes of one line and its jobs. A pending ask
// ends the line. Thread-safe. What it is given must outlive it.
class Admission final : private Gate {
 public:
  using ApprovedRuns = std::set<std::pair<std::vector<std::string>, std::string>>;

  struct Setup {
    const CompiledProfile& profile;
    const Identity& identity;
    AskLedger& asks;
    std::shared_ptr<const MountTable> mounts;
    const HistorySource* history = nullptr;
    Surroundings* surroundings = nullptr;
    Mode mode = Mode::kWrite;
    AuditListener* listener = nullptr;
    ApprovedRuns* approved_runs = nullptr;  // For a run that spans several admissions.
  };

  // A command as it is about to run.
  struct Attempt {
    std::span<const std::string> words;
    std::string_view cwd;
    std::string_view runtime;
    bool needs_listing = true;
    bool has_own_files = false;  // Its operations will not pass here, so its operands are judged.
    bool hears_hooks = true;
    const Process* process = nullptr;  // If it is the shell's or a tool's.
    std::string_view script;           // The file that its name was found at, if any.
    // Gets its run, if that matters. It must be held until the command ends, and a program that
    // came from a descriptor must be put back there.
    CommandRunPtr* run = nullptr;
  };

  explicit Admission(const Setup& setup);

  const CompiledProfile& profile() const { return setup_.profile; }
  const Identity& identity() const { return setup_.identity; }
  const MountTable& mounts() const { return *setup_.mounts; }
  const Environment& env() const { return env_; }
  Mode mode() const { return setup_.mode; }
  FileSystem& files() { return view_; }
  // What policy scripts see: path rules apply, hooks do not, and nothing can be changed.
  Files ScriptFiles(std::string_view cwd) { return {script_view_, {.cwd = cwd}}; }

  // These two come before the line's first command. `waiter` must end each Wait() at once after the
  // line is over.
  void SetLine(std::string_view text, Environment env);
  void SetWaiter(std::shared_ptr<AskWaiter> waiter) { waiter_ = std::move(waiter); }

  // Whether the session could do this, with nobody's approval. It notes nothing.
  bool Permits(FileOp op, std::string_view path);
  // The scripts among `operands`, as they are now.
  CommandTexts FindScripts(std::span<const std::string> operands, std::string_view cwd);

  // Asks the rules and hooks, and nobody else. It notes nothing.
  Judgment Judge(const Attempt& attempt);
  void HearNetworkHooks(const net::Attempt& attempt, Judgment& judgment);
  // Applies the path rules to the text of a command's paths.
  void JudgePaths(const RouteCommand& command, Judgment& judgment) const;
  // What an approval is bound to.
  struct Subject {
    std::string_view command;  // For messages.
    std::span<const std::string> words;
    std::string_view cwd;
    std::span<const CommandText> texts;
    std::string_view path;
  };
  // Nothing if `asks` are all approved for it.
  std::optional<Refusal> Settle(std::span<const Refusal> asks, const Subject& subject,
                                AskLedger::Use use);
  // The same for a command that is about to run, which may have no asks. Conclude() must follow.
  std::optional<Refusal> Approve(const Attempt& attempt, std::span<const Refusal> asks);

  // These return the refusal, having noted it.
  std::optional<Refusal> Conclude(std::string_view command, std::optional<Refusal> refusal);
  std::optional<Refusal> AdmitVariable(std::string_view name,
                                       std::optional<std::string_view> value);

  void Note(const Refusal& refusal);
  std::optional<Refusal> first_refusal() const;
  std::optional<Refusal> TakeRefusal();
  bool has_asked() const { return has_asked_; }

  AuditListener* listener() const { return setup_.listener; }

 private:
  class ScriptGate final : public Gate {
   public:
    ScriptGate(const Rules& rules, RepositoryGuard& repositories)
        : rules_(rules), repositories_(repositories) {}
    bool Hides(std::string_view path) override { return rules_.HidesPath(path); }
    bool hides_paths() const override { return rules_.hides_paths(); }
    Expected<void> Admit(const Caller& caller, FileOp op, std::string_view path,
                         bool probing) override;
    void Changed(FileOp /*op*/, std::string_view /*path*/) override {}

   private:
    const Rules& rules_;
    RepositoryGuard& repositories_;
  };

  bool Hides(std::string_view path) override { return profile().rules.HidesPath(path); }
  bool hides_paths() const override { return profile().rules.hides_paths(); }
  Expected<void> Admit(const Caller& caller, FileOp op, std::string_view path,
                       bool probing) override;
  Expected<void> AdmitMove(const Caller& caller, std::string_view from,
                           std::string_view to) override;
  bool WouldAdmitRead(const Caller& caller, std::string_view path) override;
  StreamPtr Substitute(const Caller& caller, std::string_view path) override {
    return has_runs_ ? running_.OpenApproved(caller, path) : nullptr;
  }
  void Changed(FileOp op, std::string_view path) override;
  Judgment JudgeFileOp(const Caller& caller, FileOp op, std::string_view path);
  CommandTexts FindScripts(const Attempt& attempt);
  std::optional<Refusal> SettleCommand(const Attempt& attempt, std::span<const Refusal> asks);
  void Track(const Attempt& attempt, CommandTexts texts, bool is_approved);
  PendingAsk::Script Show(const CommandText& text);
  HookSetting SettingAt(std::string_view cwd, const Process* process = nullptr) const {
    return {line_, cwd, process != nullptr ? process->env : env_, mounts(), setup_.mode};
  }

  Expected<void> ConcludeFileOp(const Caller& caller, FileOp op, std::string_view path,
                                Judgment judgment);
  Expected<void> GuardRepository(const Caller& caller, FileOp op, std::string_view path,
                                 bool probing);
  template <typename Context>
  void Identify(Context& ctx) const {
    ctx.session_id = setup_.identity.session_id;
    ctx.agent_id = setup_.identity.agent_id;
    ctx.profile = profile().name;
  }

  const Setup setup_;
  RepositoryGuard repositories_;
  ScriptGate script_gate_;
  View view_;
  View script_view_;
  std::string line_;
  Environment env_;
  std::shared_ptr<AskWaiter> waiter_;
  RunningCommands running_;
  std::atomic<bool> has_runs_{false};
  std::atomic<bool> has_asked_{false};

  Seldom<std::optional<Refusal>> first_refusal_;

  mutable std::mutex mutex_;
  // One approval covers all that a run of a command does: its words, and the asks' reasons.
  ApprovedRuns approved_runs_;
  std::atomic<bool> has_approved_runs_{false};
};

}  // namespace shunt::policy
