#pragma once

// The types of mount. To add one, give it a folder with a function that returns its MountType, and
// name that in mount_types.cc.

#include <span>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "vfs/backend.h"
#include "vfs/disk/disk_account.h"

namespace shunt {

// Where a mount's changes go.
enum class MountStorage : std::uint8_t {
  kRam,      // It has no other files.
  kOverlay,  // To RAM, above a DiskBackend.
  kOutside,  // To its backend.
};

// What a mount may need to know of its workspace.
struct MountSetup {
  std::uint64_t device;  // For its files' st_dev.
  std::shared_ptr<DiskAccount> disk;
};

struct MountType {
  std::string_view name;
  std::vector<SettingKey> keys;
  MountStorage storage;
  // Gets settings that match `keys`. Null for RAM.
  Expected<BackendPtr> (*open)(const Settings& settings, const MountSetup& setup) = nullptr;
};

std::span<const MountType> MountTypes();

}  // namespace shunt
