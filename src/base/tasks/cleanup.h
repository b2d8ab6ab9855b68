#pragma once

// Work that must be done even though the current task is being stopped.

#include <functional>

namespace shunt {

// Runs `undo` even though the line has ended or the task is killed, with a short deadline of its
// own. It is for removing what a command would otherwise leave behind, and passes on no Stop.
void RunCleanup(const std::function<void()>& undo);

}  // namespace shunt
