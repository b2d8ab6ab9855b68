#include "workspace/turns.h"

#include "base/result.h"
#include "base/scope_exit.h"
#include "workspace/own_task.h"

namespace shunt::workspace {

void CancelState::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  for (const auto& watched : budgets_) {
    if (const auto budget = watched.lock()) budget->End(Ending::Cancelled());
  }
  budgets_.clear();
}

void CancelState::Watch(const std::shared_ptr<Budget>& budget) {
  const std::lock_guard lock(mutex_);
  if (cancelled_) return budget->End(Ending::Cancelled());
  std::erase_if(budgets_, [](const auto& earlier) { return earlier.expired(); });
  budgets_.push_back(budget);
}

std::expected<std::shared_ptr<Budget>, Ending> Turns::Take(std::chrono::duration<double> timeout,
                                                           CancelState* cancel) {
  if (IsInside()) {
    return std::unexpected(
        Ending{kShuntFailedStatus, "shunt: a session cannot run a line from its own callback\n"});
  }
  std::unique_lock lock(mutex_);
  if (gives_way_) running_->End(Ending::Cancelled());
  if (running_ != nullptr || !waiting_.empty()) SHUNT_TRY(Wait(lock, cancel));
  if (closed_) return std::unexpected(Ending{kShuntFailedStatus, "shunt: the session is closed\n"});
  running_ = std::make_shared<Budget>(quota_, timeout);
  if (cancel != nullptr) cancel->Watch(running_);
  return running_;
}

std::expected<void, Ending> Turns::Wait(std::unique_lock<std::mutex>& lock, CancelState* cancel) {
  const OwnTask waiter(quota_, kNoTimeout);
  const Budget* mine = waiter.budget().get();
  if (cancel != nullptr) cancel->Watch(waiter.budget());
  waiting_.push_back(mine);
  const ScopeExit leave([&] {
    std::erase(waiting_, mine);
    changed_.NotifyAll();
  });
  try {
    changed_.Wait(lock,
                  [&] { return closed_ || (running_ == nullptr && waiting_.front() == mine); });
    return {};
  } catch (const Stop&) {
    return std::unexpected(Ending::Cancelled());
  }
}

void Turns::GiveBack() {
  const std::lock_guard lock(mutex_);
  running_.reset();
  gives_way_ = false;
  changed_.NotifyAll();
}

void Turns::GiveWay() {
  const std::lock_guard lock(mutex_);
  gives_way_ = true;
  if (!waiting_.empty()) running_->End(Ending::Cancelled());
}

bool Turns::TakeBack() {
  const std::lock_guard lock(mutex_);
  return std::exchange(gives_way_, false) && !running_->ended();
}

void Turns::CancelRunning() {
  const std::lock_guard lock(mutex_);
  if (running_ != nullptr) running_->End(Ending::Cancelled());
}

void Turns::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  if (running_ != nullptr) running_->End(Ending::Cancelled());
  changed_.NotifyAll();
}

bool Turns::IsInside() const {
  const Task* task = Task::Current();
  return task != nullptr && task->budget().quota() == quota_;
}

}  // namespace shunt::workspace
