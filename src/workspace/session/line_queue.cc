#include "workspace/session/line_queue.h"

#include <algorithm>
#include <future>

#include "base/tasks/host_call.h"

namespace shunt::workspace {

void CancelState::Cancel() {
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  const auto watchers = std::exchange(watchers_, {});
  lock.unlock();
  for (const auto& [subject, stop] : watchers) {
    if (const std::shared_ptr<void> kept = subject.lock()) stop();
  }
}

void CancelState::Watch(const std::shared_ptr<void>& subject, std::function<void()> stop) {
  if (const std::lock_guard lock(mutex_); !cancelled_) {
    std::erase_if(watchers_, [](const auto& earlier) { return earlier.first.expired(); });
    watchers_.emplace_back(subject, std::move(stop));
    return;
  }
  stop();
}

void CancelState::Watch(const std::shared_ptr<Budget>& budget) {
  Watch(budget, [watched = budget.get()] { watched->End(Ending::Cancelled()); });
}

Turn::~Turn() {
  if (queue_ != nullptr) queue_->EndTurn();
}

Turn LineQueue::Grant(const Request& request) {
  running_ = std::make_shared<Budget>(quota_, request.timeout, request.caller_tag);
  if (request.cancel != nullptr) request.cancel->Watch(running_);
  return {shared_from_this(), running_};
}

void LineQueue::Join(Request request, OnTurn on_turn) {
  const auto line = std::make_shared<Waiting>(Waiting{std::move(request), std::move(on_turn)});
  std::unique_lock lock(mutex_);
  if (gives_way_) running_->End(Ending::Cancelled());
  waiting_.push_back(line);
  Advance(std::move(lock));
  if (line->request.cancel == nullptr) return;
  line->request.cancel->Watch(line, [queue = weak_from_this(), waiting = line.get()] {
    if (const auto alive = queue.lock()) alive->Withdraw(waiting);
  });
}

TurnOrEnding LineQueue::Take(const Request& request) {
  if (IsInside()) {
    return std::unexpected(
        Ending{kShuntFailedStatus, "shunt: a session cannot run a line from its own callback\n"});
  }
  if (const std::lock_guard lock(mutex_); running_ == nullptr && !closed_) return Grant(request);
  std::promise<TurnOrEnding> promise;
  std::future<TurnOrEnding> turn = promise.get_future();
  Join(request,
       [own = std::move(promise)](TurnOrEnding given) mutable { own.set_value(std::move(given)); });
  StartWaitingTasks();
  return turn.get();
}

void LineQueue::Advance(std::unique_lock<std::mutex> lock) {
  if (closed_) {
    const auto refused = std::exchange(waiting_, {});
    lock.unlock();
    for (const std::shared_ptr<Waiting>& line : refused)
      line->on_turn(std::unexpected(Ending{kShuntFailedStatus, "shunt: the session is closed\n"}));
  } else if (running_ == nullptr && !waiting_.empty()) {
    const std::shared_ptr<Waiting> next = std::move(waiting_.front());
    waiting_.pop_front();
    Turn turn = Grant(next->request);
    lock.unlock();
    next->on_turn(std::move(turn));
  }
}

void LineQueue::Withdraw(const Waiting* line) {
  std::unique_lock lock(mutex_);
  const auto place =
      std::ranges::find_if(waiting_, [&](const auto& one) { return one.get() == line; });
  if (place == waiting_.end()) return;
  const std::shared_ptr<Waiting> withdrawn = std::move(*place);
  waiting_.erase(place);
  lock.unlock();
  withdrawn->on_turn(std::unexpected(Ending::Cancelled()));
}

void LineQueue::EndTurn() {
  std::unique_lock lock(mutex_);
  turn_ended_.NotifyAll();
  running_.reset();
  gives_way_ = false;
  Advance(std::move(lock));
}

void LineQueue::GiveWay() {
  const std::lock_guard lock(mutex_);
  gives_way_ = true;
  if (!waiting_.empty()) running_->End(Ending::Cancelled());
}

bool LineQueue::StopGivingWay() {
  const std::lock_guard lock(mutex_);
  return std::exchange(gives_way_, false) && !running_->ended();
}

void LineQueue::CancelRunning() {
  const std::lock_guard lock(mutex_);
  if (running_ != nullptr) running_->End(Ending::Cancelled());
}

void LineQueue::Close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  if (running_ != nullptr) running_->End(Ending::Cancelled());
  Advance(std::move(lock));
}

bool LineQueue::IsIdle() {
  const std::lock_guard lock(mutex_);
  return running_ == nullptr;
}

void LineQueue::AwaitIdle(Deadline until) {
  std::unique_lock lock(mutex_);
  turn_ended_.Wait(lock, [this] { return running_ == nullptr; }, until);
}

bool LineQueue::IsInside() const {
  if (const Task* task = Task::Current()) return task->budget().quota() == quota_;
  return HostCall::Current() != nullptr && HostCall::Current()->IsFor(*quota_);
}

}  // namespace shunt::workspace
