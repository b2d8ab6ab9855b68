#pragma once

#include <functional>

#include "base/result.h"

namespace shunt {

// Runs `work` on an idle thread or a new one. It never queues, since tasks wait for each other.
// Idle threads leave after a few seconds.
Result<void> RunOnPool(std::move_only_function<void()> work);

}  // namespace shunt
