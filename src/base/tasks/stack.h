#pragma once

// A thread's stack, which CheckStack() bounds and charges to the session as it grows.

namespace shunt {

// For a thread that has left its last task: gives back what that has used.
void ReleaseStack();

}  // namespace shunt
