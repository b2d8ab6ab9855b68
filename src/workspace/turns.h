#pragma once

#include <chrono>
#include <expected>
#include <memory>
#include <mutex>
#include <vector>

#include "base/budget.h"
#include "base/wait.h"

namespace shunt::workspace {

// What is behind a CancelToken. Thread-safe.
class CancelState {
 public:
  void Cancel();
  // `budget` ends when this is cancelled, or at once if it has been.
  void Watch(const std::shared_ptr<Budget>& budget);

 private:
  std::mutex mutex_;
  bool cancelled_ = false;
  std::vector<std::weak_ptr<Budget>> budgets_;
};

// Lets the lines of one session run one at a time, in the order that they came. Thread-safe.
class Turns {
 public:
  explicit Turns(std::shared_ptr<Quota> quota) : quota_(std::move(quota)) {}

  // Waits for the turn, and returns the line's budget, whose time starts then. `cancel` may be
  // null.
  std::expected<std::shared_ptr<Budget>, Ending> Take(std::chrono::duration<double> timeout,
                                                      CancelState* cancel);
  void GiveBack();
  // For a parked line: it keeps the turn, but ends as soon as another line wants that.
  void GiveWay();
  // Undoes that. False if the line has been ended meanwhile.
  bool TakeBack();

  void CancelRunning();
  // Cancels the running line, and refuses the others for good.
  void Close();

  // Whether this thread is doing the session's own work, as in a callback.
  bool IsInside() const;

 private:
  std::expected<void, Ending> Wait(std::unique_lock<std::mutex>& lock, CancelState* cancel);

  const std::shared_ptr<Quota> quota_;
  std::mutex mutex_;
  Condition changed_;
  std::shared_ptr<Budget> running_;
  std::vector<const Budget*> waiting_;
  bool closed_ = false;
  bool gives_way_ = false;
};

inline constexpr int kShuntFailedStatus = 125;

}  // namespace shunt::workspace
