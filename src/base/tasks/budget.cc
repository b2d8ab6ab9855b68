#include "base/tasks/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/tasks/charge.h"
#include "base/tasks/cpu_share.h"
#include "base/tasks/parker.h"
#include "base/tasks/task.h"
#include "shunt/caller.h"

namespace shunt {
namespace {

constexpr int kTimeLimitStatus = 124;
constexpr int kOtherLimitStatus = 125;
constexpr int kInterruptedStatus = 130;

constinit thread_local std::int64_t thread_tag = 0;

Ending LimitEnding(Limit limit, const Limits& limits, std::chrono::duration<double> timeout) {
  const auto over = [](std::string_view name, std::string_view key, const auto& amount) {
    return Ending{kOtherLimitStatus,
                  fmt::format("shunt: {} limit of {} exceeded (limits.{})\n", name, amount, key)};
  };
  switch (limit) {
    case Limit::kMemory: return over("memory", "memory", SizeText(limits.memory));
    case Limit::kOutput: return over("output", "output", SizeText(limits.output));
    case Limit::kDepth: return over("nesting depth", "depth", limits.depth);
    case Limit::kJobs: return over("job", "jobs", limits.jobs);
    case Limit::kStorage: return over("RAM storage", "storage", SizeText(limits.storage));
    case Limit::kDisk: return over("disk", "disk", SizeText(limits.disk));
    case Limit::kDescriptors:
      return {kOtherLimitStatus,
              fmt::format("shunt: too many open files: a session may have {} of the host's, and "
                          "fewer while others hold many (half of the host's ulimit -n)\n",
                          MostDescriptors())};
    case Limit::kTime: break;
  }
  return {kTimeLimitStatus, over("time", "timeout", fmt::format("{:g} s", timeout.count())).message,
          Ending::Reach::kLineOnly};
}

}  // namespace

namespace detail {

constinit thread_local long last_tick = -1;

void OnTick(long tick) {
  // The tick is noted only once the check has passed, so a stopped task stops at every check.
  CheckBudgetNow();
  last_tick = tick;
  StartWaitingTasks();
  const Task* task = Task::Current();
  if (task == nullptr || task->budget().quota()->cpu == nullptr) return;
  task->budget().quota()->cpu->TakeTurn(task->budget());
  // The turn lasts until the next tick, however many have passed while it was awaited.
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (now.tv_nsec == tick) return;
  CheckBudgetNow();
  last_tick = now.tv_nsec;
}

}  // namespace detail

std::string SizeText(std::size_t bytes) {
  for (const auto& [shift, unit] : {std::pair{30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
    if (bytes != 0 && bytes % (std::size_t{1} << shift) == 0) {
      return fmt::format("{} {}", bytes >> shift, unit);
    }
  }
  return fmt::format("{} bytes", bytes);
}

void CheckBudgetNow() {
  if (Task* task = Task::Current()) task->Check();
}

const Limits& CurrentLimits() {
  static constexpr Limits kDefaults;
  const Task* task = Task::Current();
  return task != nullptr ? task->budget().quota()->limits : kDefaults;
}

void ExceedLimit(Limit limit) {
  if (Task* task = Task::Current()) task->budget().End(limit);
  throw BudgetEnded();
}

DepthGuard::DepthGuard() {
  CheckStack();
  Task* task = Task::Current();
  if (task == nullptr) return;
  if (task->depth_ >= task->budget().quota()->limits.depth) ExceedLimit(Limit::kDepth);
  depth_ = &task->depth_;
  ++*depth_;
}

DepthGuard::~DepthGuard() {
  if (depth_ != nullptr) --*depth_;
}

void Quota::AddNotice(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!notices_.contains(text)) notices_ += text;
  has_notices_ = true;
}

std::string Quota::TakeNotices() {
  if (!has_notices_) return {};
  const std::lock_guard lock(mutex_);
  has_notices_ = false;
  return std::exchange(notices_, {});
}

CallerTagScope::CallerTagScope(std::int64_t tag) : outer_(std::exchange(thread_tag, tag)) {}

CallerTagScope::~CallerTagScope() { thread_tag = outer_; }

std::int64_t CurrentCallerTag() {
  const Task* task = Task::Current();
  return task != nullptr ? task->budget().caller_tag() : thread_tag;
}

Ending Ending::Cancelled() { return {kInterruptedStatus, "shunt: cancelled\n"}; }

Budget::Budget(std::shared_ptr<Quota> quota, std::chrono::duration<double> timeout,
               std::int64_t caller_tag)
    : quota_(std::move(quota)),
      timeout_(timeout),
      caller_tag_(caller_tag),
      deadline_(After(timeout, start_)) {}

std::shared_ptr<Budget> Budget::ForJob() {
  if (line_ != nullptr) return shared_from_this();
  auto job =
      std::make_shared<Budget>(quota_, std::max(timeout_, quota_->limits.timeout), caller_tag_);
  job->line_ = shared_from_this();
  const std::lock_guard lock(mutex_);
  if (ended()) throw BudgetEnded();
  if (jobs_.size() == jobs_.capacity()) {
    std::erase_if(jobs_, [](const auto& earlier) { return earlier.expired(); });
  }
  jobs_.push_back(job);
  return job;
}

std::shared_ptr<std::atomic<int>> Budget::line_threads() {
  const std::shared_ptr<Budget> line = line_ != nullptr ? line_ : shared_from_this();
  return {line, &line->threads_};
}

bool Budget::Record(const Ending& ending) {
  std::vector<std::weak_ptr<Budget>> jobs;
  {
    const std::lock_guard lock(mutex_);
    if (finished_) return false;
    if (ended()) return true;
    ending_ = ending;
    ended_.store(true, std::memory_order_release);
    for (Parker* sleeper : sleepers_) sleeper->Wake();
    if (ending.reach == Ending::Reach::kJobsToo) jobs.swap(jobs_);
  }
  for (const auto& weak : jobs) {
    if (const auto job = weak.lock()) job->Record(ending);
  }
  return true;
}

void Budget::End(Ending ending) {
  if (ended()) return;
  Record(ending);
  if (line_ == nullptr || ending.message.empty()) return;
  if (ending.reach == Ending::Reach::kLineOnly || !line_->Record(ending)) {
    ending.message.pop_back();
    quota_->AddNotice(ending.message + ", in a background job\n");
  }
}

void Budget::End(Limit limit) { End(LimitEnding(limit, quota_->limits, timeout_)); }

void Budget::Finish() {
  const std::lock_guard lock(mutex_);
  finished_ = true;
  jobs_.clear();
}

void Budget::MoveDeadline(Deadline deadline) {
  deadline_ = deadline;
  WakeSleepers();
}

void Budget::AddSleeper(Parker& parker) {
  const std::lock_guard lock(mutex_);
  sleepers_.push_back(&parker);
}

void Budget::RemoveSleeper(Parker& parker) {
  const std::lock_guard lock(mutex_);
  std::erase(sleepers_, &parker);
}

void Budget::WakeSleepers() {
  const std::lock_guard lock(mutex_);
  for (Parker* sleeper : sleepers_) sleeper->Wake();
}

}  // namespace shunt
