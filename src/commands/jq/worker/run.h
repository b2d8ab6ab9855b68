#pragma once

#include "commands/jq/job.h"
#include "commands/jq/worker/value.h"

namespace shunt::commands::jq {

// Applies a compiled filter to the job's inputs, and returns the exit status.
int RunFilter(jq_state* filter, const Job& job);

}  // namespace shunt::commands::jq
