#pragma once

// For a process whose right to act can run out, as while it is paused. Thread-safe.

#include "base/tasks/clock.h"

namespace shunt {

// If `until` passes with no further call, every line and job that began earlier ends at its next
// check, which comes before its next command.
void RenewProcessLease(Deadline until);

bool HasProcessLeaseLapsed(Deadline start, Deadline now);

}  // namespace shunt
