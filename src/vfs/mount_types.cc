#include "vfs/mount_types.h"

// clang-format off
#define SHUNT_MOUNT_TYPES(TYPE) \
  TYPE(RamMountType) \
  TYPE(DiskMountType) \
  TYPE(OverlayMountType) \
  TYPE(S3MountType) \
  TYPE(RcloneMountType)
// clang-format on

namespace shunt {

#define SHUNT_DECLARE_MOUNT(function) MountType function();
SHUNT_MOUNT_TYPES(SHUNT_DECLARE_MOUNT)

std::span<const MountType> MountTypes() {
#define SHUNT_LIST_MOUNT(function) function(),
  static const std::vector<MountType> kTypes{SHUNT_MOUNT_TYPES(SHUNT_LIST_MOUNT)};
  return kTypes;
}

}  // namespace shunt
