#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command/process.h"
#include "runtime/sandbox/layout.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {

struct Outcome {
  int status = 0;
  std::optional<Message> refusal;  // kNoDirectory or kNoProgram.
};

// Runs `process` to its end in a sandbox of its own, with `variables` in place of its environment.
// However this returns or throws, the sandbox's processes and mounts are gone. Throws Unreachable
// if no sandbox can be made.
Outcome Launch(Layout layout, const Process& process, const std::vector<std::string>& variables,
               const Files& files);

}  // namespace shunt::runtime::sandbox
