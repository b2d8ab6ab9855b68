#pragma once

#include <cerrno>

#include "base/result.h"
#include "base/task.h"

namespace shunt {

// Ends the line if `error` says that the host is out of descriptors. It is for a step whose failure
// callers would take for an answer, such as that a file does not exist.
inline void StopIfOutOfDescriptors(int error) {
  Task* const task = Task::Current();
  if ((error != EMFILE && error != ENFILE) || task == nullptr) return;
  task->budget().End({125, "shunt: on the host: " + IoError{error}.Message() + "\n"});
  throw BudgetEnded();
}

}  // namespace shunt
