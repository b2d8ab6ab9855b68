#pragma once

#include <string_view>

#include "commands/jq/job.h"

// The worker's link to shunt. libjq does its own I/O through libc, so parent.cc defines the few
// functions that it uses for that, and passes their work on.

namespace shunt::commands::jq {

// Waits for the next job, and gives it stdin, stdout and stderr.
Job BeginJob();
void EndJob(int status);

// How often a file has been asked for.
int FileRequests();

}  // namespace shunt::commands::jq
