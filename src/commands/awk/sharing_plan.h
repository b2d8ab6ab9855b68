#pragma once

// Whether cores can share the rest of a file, and what they must pass back.

#include <optional>
#include <span>
#include <vector>

#include "commands/awk/program.h"
#include "commands/awk/value.h"

namespace shunt::commands::awk {

// The rules carry nothing from one record to the next but sums that they never look at.
struct SharingPlan {
  Program program;  // For the helpers, with kTally for each addition to a sum.
  // The variables that the rules only read, and the scalars that they set before any use.
  std::vector<Operand> inputs;
  std::vector<Operand> scratch;
};

// `globals` are as they are now, which decides a test such as NR > 1.
std::optional<SharingPlan> PlanSharing(const Program& program, std::span<const Value> globals);

// Whether it reaches each of its operands, and changes no file on the way.
bool MayReadAhead(const Program& program);

}  // namespace shunt::commands::awk
