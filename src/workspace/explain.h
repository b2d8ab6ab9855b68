#pragma once

#include <cstdint>

#include "workspace/decision.h"

namespace shunt::workspace {

// A record and a replay count each ask as one, whatever its answer, so that they can be compared. A
// record is made after the line has run, and recalls what the hooks said instead of asking again.
enum class Purpose : std::uint8_t { kExplain, kRecord, kReplay };

// Adds to a decision what admission would say of each command, as far as its words are known.
Explanation ExplainDecision(const WorkspaceCore& core, policy::Admission& admission,
                            const AnalyzedLine& line, const Decision& decision, Purpose purpose);

}  // namespace shunt::workspace
