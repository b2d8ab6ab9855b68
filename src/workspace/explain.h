#pragma once

#include <optional>
#include <string>

#include "workspace/decision.h"

namespace shunt::workspace {

// Decides a line, and foresees what admission would say of each command. It asks the policies and
// the pre_command hooks, but raises no ask and spends no approval.
Explanation ExplainLine(const WorkspaceCore& core, policy::Admission& admission,
                        const AnalyzedLine& line, const std::optional<std::string>& chosen);

}  // namespace shunt::workspace
