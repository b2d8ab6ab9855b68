#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/runtime_types.h"

namespace shunt::runtime::remote {

// What every remote runtime is told, by the keys `files` and `paths`.
struct Options {
  // A type's own keys, followed by those two.
  static std::vector<SettingKey> KeysWith(std::vector<SettingKey> own);
  static Expected<Options> Read(const Settings& settings, const RuntimeSetup& setup,
                                bool can_mount);

  // Normalised, and none within another. Empty unless it is `files: sync`.
  std::vector<std::string> synced_folders;
  bool mounts_workspace = false;
  std::shared_ptr<Workers> workers;
};

}  // namespace shunt::runtime::remote
