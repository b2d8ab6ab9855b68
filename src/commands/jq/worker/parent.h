#pragma once

#include <string>
#include <vector>

#include "commands/jq/job.h"

// The worker's link to shunt. libjq does its own I/O through libc, so parent.cc defines the few
// functions that it uses for that, and passes their work on.

namespace shunt::commands::jq {

// Waits for the next job, and gives it stdin, stdout and stderr.
Job BeginJob();
void EndJob(int status);

// What libjq has learned of files other than the inputs.
struct FileUse {
  bool is_lasting = true;  // It holds for as long as those stay missing.
  std::vector<std::string> missing;
};

// Since the last call.
FileUse TakeFileUse();
bool Exists(const std::string& path);

}  // namespace shunt::commands::jq
