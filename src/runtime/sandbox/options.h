#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/runtime_types.h"

namespace shunt::runtime {

// Paths are the host's, and absolute.
struct SandboxOptions {
  bool mounts_workspace = true;
  // Folders that programs may read, beyond the system's.
  std::vector<std::string> host_paths;
  // An interpreter to use with its environment's packages.
  std::string python;
  // Else, one to use without them. By default, $SHUNT_PYTHON or the one on shunt's PATH.
  std::string default_python;
  std::vector<MountedFolder> mounted_folders;
};

}  // namespace shunt::runtime
