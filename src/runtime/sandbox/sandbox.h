#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/builtin_runtimes.h"

namespace shunt::runtime {

struct SandboxOptions {
  bool mounts_workspace = true;
  // Folders of the host that programs may read, beyond the system's.
  std::vector<std::string> host_paths;
};

// Whether a normalised path may be one of `host_paths`.
bool CanShowInSandbox(std::string_view path);

// Runs the host's own programs under bubblewrap.
std::shared_ptr<Runtime> MakeSandbox(SandboxOptions options, std::shared_ptr<Workers> workers);

}  // namespace shunt::runtime
