#pragma once

// The types of mount. To add one, give it a folder with a function that returns its MountType, and
// name that in mount_types.cc.

#include <span>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "vfs/backend.h"

namespace shunt {

// Where a mount's changes go.
enum class MountStorage : std::uint8_t {
  kRam,      // It has no other files.
  kOverlay,  // To RAM, above a DiskBackend.
  kOutside,  // To its backend.
};

struct MountType {
  std::string_view name;
  std::vector<SettingKey> keys;
  MountStorage storage;
  // Gets settings that match `keys`, and a number for the files' st_dev. Null for RAM.
  Expected<BackendPtr> (*open)(const Settings& settings, std::uint64_t device) = nullptr;
};

std::span<const MountType> MountTypes();

}  // namespace shunt
