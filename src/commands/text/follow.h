#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "commands/text/excerpt.h"

namespace shunt::commands {

// A file that tail has printed, or could not open.
struct FollowedFile {
  std::string name;
  StreamPtr stream;
};

struct FollowOptions {
  bool by_name = false;  // Notices when the name comes to mean another file.
  bool retry = false;    // Waits for a file that is missing.
  std::chrono::duration<double> interval{0.05};
  std::optional<int> pid;  // Ends when this process has.
};

// Prints what is added to the files, until it is stopped, none remains or `pid` ends.
void FollowFiles(Context& ctx, std::vector<FollowedFile> files, const FollowOptions& options,
                 HeaderPrinter& headers);

void CopyRest(Reader& in, Output& out);

}  // namespace shunt::commands
