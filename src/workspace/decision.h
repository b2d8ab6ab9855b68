#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/admission.h"
#include "policy/analysis.h"
#include "workspace/workspace_core.h"

namespace shunt::workspace {

// A line as the rules and policies see it before it runs.
struct AnalyzedLine {
  RouteContext ctx;
  std::vector<policy::CommandFacts> facts;  // One for each command.
  MemoryCharge charge;
};

// `ctx` has all but what the line's commands give it. `env` is as policy::Analyze() takes it.
AnalyzedLine AnalyzeLine(const syntax::Program& program, const shell::SessionShell& shell,
                         RouteContext ctx, const std::vector<Environment::Variable>* env);

// What an approval of the command at `index` will be bound to. None if only running the line tells.
std::optional<policy::CommandTexts> ForeseeTexts(policy::Admission& admission,
                                                 const AnalyzedLine& line, std::size_t index);
bool IsWrittenBefore(const AnalyzedLine& line, std::size_t index, const std::string& path);

// Whether a line may start, and where it goes.
struct Decision {
  // The status and the message of a refused line.
  Ending Refuse() const;

  policy::Routing routing;  // Its refusal may also be a rule's.
  std::string refused_command;
  const policy::RuntimeEntry* taker = nullptr;  // Of the whole line.
};

// Asks the profile's rules, then the policies. With kLook, no ask is raised and no approval spent.
Decision Decide(const WorkspaceCore& core, policy::Admission& admission, const AnalyzedLine& line,
                const std::optional<std::string>& chosen, policy::AskLedger::Use use);

// Whether anything would look at a line's context.
bool NeedsAnalysis(const WorkspaceCore& core, const policy::Clearance& clearance);

// The refusals that come from the workspace itself.
Refusal ModeRefusal(Mode mode);
Refusal NoRuntimeRefusal();
Refusal DryRunRefusal(const policy::RuntimeEntry& entry);

}  // namespace shunt::workspace
