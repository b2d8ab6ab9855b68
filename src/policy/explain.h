#pragma once

// A line's decisions as an Explanation: what `explain` prints, and what the audit records.

#include "policy/decision.h"

namespace shunt::policy {

// Adds to `decision` what `decider` says of each command, as far as its words are known.
Explanation Explain(Decider& decider, const AnalyzedLine& line, const LineDecision& decision,
                    Purpose purpose);

// Completes one that was made for kRecord, with what the hooks have said since.
void AddObjections(const Decider& decider, const AnalyzedLine& line, Explanation& explanation);

}  // namespace shunt::policy
