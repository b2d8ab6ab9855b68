#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "vfs/backend.h"

namespace shunt {

// A bucket, or the keys below a prefix. What `config` lacks comes from the host's AWS variables.
// Nothing is loaded or sent until a file is asked for.
Result<BackendPtr> MakeS3Backend(const std::map<std::string, std::string>& config,
                                 std::uint64_t device);

}  // namespace shunt
