#pragma once

// Showing one change of an overlay that is mounted at `mount`. These run in a task.

#include <string>

#include "shunt/error.h"
#include "shunt/results.h"
#include "vfs/overlay/overlay.h"

namespace shunt::workspace {

Change DescribeChange(const std::string& mount, const OverlayChange& change);
// As git writes it.
Expected<std::string> DiffChange(const std::string& mount, Overlay& overlay,
                                 const OverlayChange& change, bool shows_content = true);

// Says which path a failure concerns.
}  // namespace shunt::workspace
