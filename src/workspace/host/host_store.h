#pragma once

// The host program's FileStore, as a mount. It is called as base/tasks/host_call.h describes.

#include <cstdint>
#include <memory>

#include "shunt/file_access.h"
#include "vfs/backend.h"

namespace shunt::workspace {

// A mount that the host's own code serves.
BackendPtr AdaptHostStore(std::shared_ptr<FileStore> host, std::uint64_t device);

}  // namespace shunt::workspace
