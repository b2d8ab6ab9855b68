#pragma once

// The one way to call the host's code: a policy, a hook, a command, a runtime, a store, `on_ask` or
// the audit's sink. Such code may block for good, so it runs on a thread of its own while the task
// waits. A limit or a cancellation then ends the wait like any other.

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

#include "base/result.h"
#include "base/tasks/task.h"
#include "base/tasks/wait.h"

namespace shunt {

// One call in progress. The waiting task and the host's thread share it.
class HostCall {
 public:
  // Waits until `work` returns. What it throws becomes the error. If the task is stopped, the call
  // is cancelled and gets a moment to notice; after that it runs on alone. So `work` must own all
  // that it uses, and reach the rest through RunInCaller().
  static Expected<void> Make(std::move_only_function<void()> work);

  // The call that this thread serves, or null. The rest is for that thread.
  static HostCall* Current();

  bool is_cancelled() const { return is_cancelled_; }
  bool IsFor(const Quota& session) const { return quota_ == &session && !is_cancelled_; }
  // Runs `step` as a child of the waiting task, which cannot leave meanwhile. If the call is
  // cancelled, it runs nothing and returns false.
  bool RunInCaller(const std::function<void()>& step);

 private:
  void Serve(std::move_only_function<void()> work);
  void Cancel();

  Task* const caller_ = Task::Current();
  const Quota* const quota_ = caller_ != nullptr ? caller_->budget().quota().get() : nullptr;
  const std::int64_t tag_ = CurrentCallerTag();
  std::atomic<bool> is_cancelled_{false};
  std::atomic<bool> is_answered_{false};
  std::mutex in_caller_;

  std::mutex mutex_;
  Condition answered_;
  std::condition_variable answered_late_;  // For a task that is being stopped.
  std::optional<Expected<void>> outcome_;
};

// HostCall::Make() for work that returns a value.
template <typename Work, typename Answer = std::invoke_result_t<Work&>>
Expected<Answer> CallHost(Work work) {
  const auto answer = std::make_shared<std::optional<Answer>>();
  SHUNT_TRY(HostCall::Make([answer, own = std::move(work)]() mutable { answer->emplace(own()); }));
  return Expected<Answer>(std::in_place, std::move(**answer));
}

// A function of the host's, which a call that was left behind keeps alive. Copies share it.
template <typename Answer, typename Question>
class HostFunction {
 public:
  using Function = std::function<Answer(const Question&)>;

  explicit HostFunction(Function function)
      : function_(function ? std::make_shared<const Function>(std::move(function)) : nullptr) {}

  explicit operator bool() const { return function_ != nullptr; }
  Expected<Answer> operator()(Question question) const {
    return CallHost([function = function_, own = std::move(question)] { return (*function)(own); });
  }

 private:
  std::shared_ptr<const Function> function_;
};

}  // namespace shunt
