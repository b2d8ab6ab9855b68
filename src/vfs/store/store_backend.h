#pragma once

// Makes a Backend of an ObjectStore, such as S3 or a FileStore of the host program.

#include <memory>

#include "vfs/backend.h"

namespace shunt {
namespace store {

class ObjectStore;

// Set in the device number of every such backend.
inline constexpr std::uint64_t kDeviceBit = std::uint64_t{1} << 62;

}  // namespace store

// Files over an object store. `device` tells them from those of other mounts.
BackendPtr MakeStoreBackend(std::shared_ptr<store::ObjectStore> objects, std::uint64_t device);
// For the `folder` of a store that several mounts may show. A file then has the same device and
// inode in each, which is how programs avoid moving it onto itself.
BackendPtr MakeStoreBackend(std::shared_ptr<store::ObjectStore> objects, std::string_view address,
                            std::string_view folder);

// Whether writing the file keeps its old content until the new one is complete.
inline bool IsReplacedWhole(const FileInfo& info) {
  return info.is_regular() && (info.device & store::kDeviceBit) != 0;
}

}  // namespace shunt
