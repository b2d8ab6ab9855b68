#pragma once

// The process's one pool of threads. It never queues work. Any thread may call these.

#include <atomic>
#include <functional>

#include "base/result.h"

namespace shunt {

// Where work begins. Another core is slower to wake, and is best if the caller stays busy.
enum class Core : bool { kAny, kOther };

// Runs `work` on an idle thread or a new one. It never queues, since tasks wait for each other.
// Idle threads leave after a few seconds.
Expected<void> RunOnPool(std::move_only_function<void()>&& work, Core core = Core::kAny);
// The same, but if no thread can be had, it runs `work` on this one.
void RunOnPoolOrHere(std::move_only_function<void()> work);

// For work on the pool that is likely to be followed by more at once: its thread then stays awake
// for a moment.
void ExpectMoreWork();

// Waits a moment for `flag` without sleeping, since waking a thread can take longer than that.
void SpinBriefly(const std::atomic<bool>& flag);

}  // namespace shunt
