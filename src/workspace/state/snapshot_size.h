#pragma once

// How much memory snapshots take. Any thread may call it.

#include <span>

#include "workspace/state/image.h"

namespace shunt::workspace {

// Whether `snapshots` hold more than `limit` bytes that `current` does not. What several of them
// share counts once.
bool HoldMoreThan(std::span<const WorkspaceImage* const> snapshots, const WorkspaceImage& current,
                  std::size_t limit);

}  // namespace shunt::workspace
