#pragma once

// The filters that are usually typed run here, in-process, at many times libjq's speed. The engine
// has no errors of its own: from the first value that it is not sure of, libjq goes on.

#include <expected>

#include "commands/jq/handover.h"
#include "commands/jq/job.h"
#include "toolkit/context.h"

namespace shunt::commands::jq {

// Returns jq's status, or what is left for libjq.
std::expected<int, Handover> RunInProcess(Context& ctx, const Job& job);

}  // namespace shunt::commands::jq
