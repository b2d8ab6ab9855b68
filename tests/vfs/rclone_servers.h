#pragma once

#include <string>

#include "vfs/backend.h"

namespace shunt {

// An empty rclone mount on a server that speaks "sftp", "webdav" or "s3". The server starts on
// first use, and ends with the program.
BackendPtr MountThroughRclone(const std::string& protocol);

}  // namespace shunt
