#pragma once

#include <chrono>
#include <memory>

#include "base/tasks/task.h"

namespace shunt {

inline constexpr auto kNoTimeout = std::chrono::duration<double>::max();

// Gives this thread a task and a budget of its own for a scope, for work that is no part of a line.
class OwnTask {
 public:
  OwnTask(std::shared_ptr<Quota> quota, std::chrono::duration<double> timeout)
      : budget_(std::make_shared<Budget>(std::move(quota), timeout)),
        task_(*budget_),
        scope_(task_) {}

  const std::shared_ptr<Budget>& budget() const { return budget_; }

 private:
  std::shared_ptr<Budget> budget_;
  Task task_;
  TaskScope scope_;
};

}  // namespace shunt
