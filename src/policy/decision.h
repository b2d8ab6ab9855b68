#pragma once

// "May this run, and where?" Running, `explain`, the audit, replay and a sandboxed program's
// children all ask here, and nowhere else.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/seldom.h"
#include "policy/admission/network_gate.h"
#include "policy/analysis/analyzed_line.h"

namespace shunt::policy {

// Why the question is asked. It changes only how asks and hooks are treated, and how much is known.
enum class Purpose : std::uint8_t {
  kRun,      // Asks are raised, and approvals spent.
  kExplain,  // Approvals are only looked at.
  kReplay,   // An ask counts as one, whatever its answer, so that decisions can be compared.
  kRecord,   // The same, and no hook is asked: the run will do that.
};

struct LineDecision {
  // The status and the message of a refused line.
  Ending Refuse() const;

  Routing routing;  // Its refusal may also be a rule's.
  std::string refused_command;
  const RuntimeEntry* line_runtime = nullptr;  // Set if one takes the whole line.
};

struct CommandRequest {
  enum class Kind : std::uint8_t {
    kProgram,     // It is placed by `name`.
    kInShell,     // A builtin, a function or a script.
    kPartOfLine,  // Its whole line goes to `runtime`.
    kChild,       // A program on `runtime` starts it.
  };

  Kind kind = Kind::kProgram;
  std::span<const std::string> words;  // Empty for a bare assignment or redirection.
  std::string_view cwd;
  std::string_view name;
  const RuntimeEntry* runtime = nullptr;
  bool needs_listing = false;  // In the profile's allow list, if that has one.
  bool hears_hooks = true;
  const Process* process = nullptr;  // If the shell or a tool is about to start it.
  std::string_view script;           // The file that its name was found at.
  // If it is known from the text of a line: that line, and its place among the commands.
  const AnalyzedLine* line = nullptr;
  std::size_t index = 0;
};

struct CommandDecision {
  // For stderr, as a whole line.
  std::string DescribeRefusal(std::string_view command) const;
  // Empty if nothing would serve it.
  std::string_view runtime_name() const;

  Destination destination;
  const Command* program = nullptr;  // If it can run in-process.
  bool is_missing = false;           // To the agent, there is no such command.
  std::optional<Refusal> refusal;
  std::optional<std::string> lacking_option;  // For which the real program takes a tool's place.
  std::string fit;                            // What `when: fits` made of it, if that was asked.
  // To start in place of the request's, because its input was read to judge it.
  std::optional<Process> process;
  CommandRunPtr run;  // It must be held until the command ends.
};

// Decides about one line, and then about the commands of that line and its jobs. The router and the
// admission must outlive it. DecideLine() comes first, if at all; the rest is thread-safe.
class Decider {
 public:
  Decider(const Router& router, Admission& admission, bool is_dry_run);

  // Whether anything would look at a line before it runs.
  bool needs_line() const;
  // Asks the profile's rules, then the policies. `chosen` is the caller's runtime.
  LineDecision DecideLine(const AnalyzedLine& line, const std::optional<std::string>& chosen,
                          Purpose purpose);
  // For kRun, the caller then passes the refusal to Admission::Conclude().
  CommandDecision DecideCommand(const CommandRequest& request, Purpose purpose);

  Admission& admission() const { return admission_; }
  NetworkGate& network() { return network_; }
  const Placement& placement() const { return placement_; }
  // Whether a command of that name needs no file in the workspace.
  bool IsKnown(std::string_view name) const;
  // Whether a runtime, and not the shell, serves this builtin.
  bool IsCaptured(std::string_view builtin) const;
  // What stood in the way when a command with these words was about to run. Kept for the audit.
  std::optional<Refusal> FindObjection(const std::vector<std::string>& words) const;
  // Whether the run reached such a command. It may be true of all, after very many.
  bool HasJudged(const std::vector<std::string>& words) const;

 private:
  // A command's place in its line, and the rule that asks about it.
  using RuleAsks = std::vector<std::pair<std::size_t, const Refusal*>>;

  RuleAsks ApplyRules(const AnalyzedLine& line, LineDecision& decision) const;
  void SettleRuleAsks(const AnalyzedLine& line, const RuleAsks& asks, Purpose purpose,
                      LineDecision& decision);
  void SettleNetworkAsks(const AnalyzedLine& line, LineDecision& decision);
  std::optional<Refusal> RefuseRuntime(const RuntimeEntry& entry) const;
  std::optional<Refusal> RefuseWholeLine(const RuntimeEntry& entry, const RouteContext& ctx) const;

  void Place(const CommandRequest& request, Purpose purpose, CommandDecision& decision);
  void HandOverIfLacking(const CommandRequest& request, CommandDecision& decision);
  void PlaceByFit(const CommandRequest& request, Purpose purpose, CommandDecision& decision);
  void Admit(const CommandRequest& request, Purpose purpose, CommandDecision& decision);
  std::optional<Refusal> SettleAsTyped(const CommandRequest& request, std::span<const Refusal> asks,
                                       Purpose purpose);
  std::vector<Refusal> ForeseeRequests(const AnalyzedLine& line, std::size_t index,
                                       bool hears_hooks, AskLedger::Use use);
  void KeepObjection(std::span<const std::string> words, const Judgment& judgment);

  const Router& router_;
  Admission& admission_;
  const bool is_dry_run_;
  NetworkGate network_{admission_, is_dry_run_};
  Placement placement_;

  Seldom<std::map<std::vector<std::string>, Refusal>> objections_;
  Seldom<std::set<std::size_t>> judged_;  // Hashes of words.
};

}  // namespace shunt::policy
