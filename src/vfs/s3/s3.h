#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "shunt/settings.h"
#include "vfs/backend.h"

namespace shunt {

// A bucket, or the keys below a prefix. What `config` lacks comes from the host's AWS variables.
// Nothing is loaded or sent until a file is asked for.
Expected<BackendPtr> MakeS3Backend(const Settings& config);

}  // namespace shunt
