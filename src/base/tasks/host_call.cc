#include "base/tasks/host_call.h"

#include "base/tasks/thread_pool.h"
#include "shunt/caller.h"

namespace shunt {
namespace {

// Code that asks whether it should stop, or that is merely slow, is over before its line is.
constexpr std::chrono::milliseconds kTimeToNotice{250};

constinit thread_local HostCall* current_call = nullptr;

}  // namespace

bool CallerStopped() {
  if (Task::Current() == nullptr) return current_call != nullptr && current_call->is_cancelled();
  try {
    CheckBudgetNow();
    return false;
  } catch (const Stop&) {
    return true;  // The line's own next check throws it again.
  }
}

std::int64_t CallerTag() { return CurrentCallerTag(); }

HostCall* HostCall::Current() { return current_call; }

Expected<void> HostCall::Make(std::move_only_function<void()> work) {
  NoteLongCall();
  const auto call = std::make_shared<HostCall>();
  SHUNT_TRY(RunOnPool([call, own = std::move(work)]() mutable { call->Serve(std::move(own)); }));
  SpinBriefly(call->is_answered_);
  try {
    std::unique_lock lock(call->mutex_);
    call->answered_.Wait(lock, [&] { return call->outcome_.has_value(); });
    return *call->outcome_;
  } catch (...) {
    call->Cancel();
    throw;
  }
}

void HostCall::Serve(std::move_only_function<void()> work) {
  Expected<void> outcome;
  const CallerTagScope tag(tag_);
  current_call = this;
  try {
    std::exchange(work, nullptr)();
  } catch (const std::exception& error) {
    outcome = Fail("{}", error.what());
  } catch (...) {
    outcome = Fail("it threw an exception");
  }
  current_call = nullptr;
  ExpectMoreWork();
  std::unique_lock lock(mutex_);
  outcome_ = std::move(outcome);
  answered_.NotifyAll();
  answered_late_.notify_all();
  lock.unlock();
  is_answered_ = true;
}

void HostCall::Cancel() {
  is_cancelled_ = true;
  // A step in progress ends soon, since what has stopped this task stops its children.
  in_caller_.lock();
  in_caller_.unlock();
  std::unique_lock lock(mutex_);
  answered_late_.wait_for(lock, kTimeToNotice, [this] { return outcome_.has_value(); });
}

bool HostCall::RunInCaller(const std::function<void()>& step) {
  const std::lock_guard lock(in_caller_);
  if (is_cancelled_) return false;
  Task task(caller_);
  const TaskScope scope(task);
  step();
  return true;
}

}  // namespace shunt
