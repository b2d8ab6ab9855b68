#include "base/tasks/cleanup.h"

#include "base/tasks/task.h"

namespace shunt {

void RunCleanup(const std::function<void()>& undo) {
  constexpr std::chrono::seconds kTimeout{2};
  const Task* const stopped = Task::Current();
  if (stopped == nullptr) return undo();
  const auto budget = std::make_shared<Budget>(stopped->budget().quota(), kTimeout);
  Task task(*budget);
  const TaskScope scope(task);
  try {
    undo();
  } catch (const Stop&) {
    // What stopped the command is the thing to report.
  }
}

}  // namespace shunt
