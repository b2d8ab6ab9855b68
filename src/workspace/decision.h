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
