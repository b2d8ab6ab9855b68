#pragma once

// The types of runtime. To add one, give it a folder with a function that returns its RuntimeType,
// and name that in runtime_types.cc.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "runtime/runtime.h"

namespace shunt::runtime {

using RuntimePtr = std::shared_ptr<Runtime>;

// A folder of the host that the workspace mounts.
struct MountedFolder {
  std::string root;
  std::string mount;
  bool is_written = false;  // The agent's changes go straight to it.
};

// What a runtime may need to know of its workspace.
struct RuntimeSetup {
  std::shared_ptr<Workers> workers;
  std::string default_python;
  std::vector<MountedFolder> mounted_folders;
};

struct RuntimeType {
  std::string_view name;
  std::vector<SettingKey> keys;
  // Gets settings that match `keys`, and judges them together. It starts nothing, so a workspace
  // file is checked by calling it with an empty setup.
  Expected<RuntimePtr> (*make)(const Settings& settings, const RuntimeSetup& setup);
};

std::span<const RuntimeType> RuntimeTypes();

}  // namespace shunt::runtime
