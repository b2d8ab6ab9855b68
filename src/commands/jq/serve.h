#pragma once

#include "commands/jq/handover.h"
#include "commands/jq/job.h"
#include "toolkit/context.h"

namespace shunt::commands::jq {

// Runs `job` in a worker, serving it the session's files and streams. Returns jq's status.
int RunInWorker(Context& ctx, Job job, Handover begun = {});

}  // namespace shunt::commands::jq
