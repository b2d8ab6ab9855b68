#pragma once

// Turns a shortage of the host's descriptors into the end of the current line.

#include <cerrno>

#include "base/result.h"
#include "base/tasks/task.h"

namespace shunt {

// Ends the line if `error` says that the host is out of descriptors. It is for a step whose failure
// callers would take for an answer, such as that a file does not exist.
inline void StopIfOutOfDescriptors(int error) {
  Task* const task = Task::Current();
  if ((error != EMFILE && error != ENFILE) || task == nullptr) return;
  task->budget().End({125, "shunt: on the host: " + ErrorText(error) + "\n"});
  throw BudgetEnded();
}

}  // namespace shunt
