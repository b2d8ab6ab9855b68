#pragma once

#include <string>

#include "vfs/backend.h"

namespace shunt {

// The host's directory or regular file at `root`. No operation reaches anything outside it, even
// while the host changes it.
Result<BackendPtr> MakeDiskBackend(const std::string& root);

}  // namespace shunt
