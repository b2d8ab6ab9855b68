#pragma once

// The limits of time, memory and depth: how running code obeys them, and who sets them.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/tasks/clock.h"
#include "base/tasks/stop.h"
#include "shunt/limits.h"

namespace shunt {

// ---- For running code. Each acts on the current task's budget, and does nothing without a task.

// Throws a Stop if the line is over its time or cancelled, or the task is killed.
void CheckBudgetNow();

namespace detail {
extern constinit thread_local long last_tick;
extern constinit thread_local std::uintptr_t stack_floor;
void OnTick(long tick);
void OnStackFloor(std::uintptr_t position);
}  // namespace detail

// As CheckBudgetNow(), but once per tick of the kernel's clock (1 to 4 ms). It takes a few
// nanoseconds: call it in every loop whose length the input decides.
inline void CheckBudget() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (now.tv_nsec != detail::last_tick) [[unlikely]]
    detail::OnTick(now.tv_nsec);
}

// Ends the line if the thread's stack is nearly full. Call it in every recursive function.
inline void CheckStack() {
  const auto position = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (position < detail::stack_floor) [[unlikely]]
    detail::OnStackFloor(position);
}

// Ends the line unless `bytes` more would fit. For a value that is about to be built and is soon
// dropped or charged elsewhere. So that other tasks do not count on the same room, it is set aside
// until this task charges it, ends, or calls ForgetRequiredMemory().
void RequireMemory(std::size_t bytes);
// Only the setting aside, which has a margin. For bytes that may well be charged already.
void SetMemoryAside(std::size_t bytes);
void ForgetRequiredMemory();

// The limits in force, or the defaults without a task.
const Limits& CurrentLimits();

enum class Limit { kTime, kMemory, kOutput, kDepth, kJobs, kStorage, kDisk, kDescriptors };

// As a message names a limit: "512 MiB".
std::string SizeText(std::size_t bytes);

// Ends the line with the message that names `limit`.
[[noreturn]] void ExceedLimit(Limit limit);

class CpuShare;
class Quota;

// Memory held against the session's limit until this is destroyed. A copy charges again.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  explicit MemoryCharge(std::size_t bytes) { Set(bytes); }
  MemoryCharge(const MemoryCharge& other) : MemoryCharge(other.bytes_) {}
  MemoryCharge(MemoryCharge&& other) noexcept { Swap(other); }
  MemoryCharge& operator=(MemoryCharge other) noexcept {
    Swap(other);
    return *this;
  }
  ~MemoryCharge() {
    if (reserved_ != 0) Release();
  }

  // Growing past the limit ends the line, and leaves the charge as it was.
  void Set(std::size_t bytes) {
    if (bytes > reserved_ || reserved_ - bytes > kMostSpare) Reserve(bytes);
    bytes_ = bytes;
  }
  void Add(std::size_t bytes) { Set(bytes > SIZE_MAX - bytes_ ? SIZE_MAX : bytes_ + bytes); }
  void Subtract(std::size_t bytes) { Set(bytes < bytes_ ? bytes_ - bytes : 0); }
  std::size_t bytes() const { return bytes_; }

 private:
  // A little is reserved ahead, so that most changes touch nothing shared.
  static constexpr std::size_t kMostSpare = 32 << 10;

  void Reserve(std::size_t bytes);
  void Release();
  void Swap(MemoryCharge& other) noexcept {
    quota_.swap(other.quota_);
    std::swap(bytes_, other.bytes_);
    std::swap(reserved_, other.reserved_);
  }

  std::shared_ptr<Quota> quota_;
  std::size_t bytes_ = 0;
  std::size_t reserved_ = 0;
};

// One level of nesting that the user can see: a function call, substitution, script or wrapper.
class DepthGuard {
 public:
  DepthGuard();
  ~DepthGuard();
  DepthGuard(const DepthGuard&) = delete;
  DepthGuard& operator=(const DepthGuard&) = delete;

 private:
  std::size_t* depth_ = nullptr;
};

// ---- For whoever starts a line or a job.

// What all the lines and jobs of one session draw on. Thread-safe.
class Quota {
 public:
  explicit Quota(const Limits& session_limits, std::shared_ptr<CpuShare> workspace_share = nullptr)
      : limits(session_limits), cpu(std::move(workspace_share)) {}

  // Whether the session would be within limits.memory with `bytes` more.
  bool HasRoomFor(std::size_t bytes) const;
  // The same for the overhead that it has now. A session whose data fills it still gets a little.
  bool HasRoomForOverhead() const;

  // A job that ends after its line leaves the reason here, for the next result.
  void AddNotice(const std::string& text);
  std::string TakeNotices();

  const Limits limits;
  const std::shared_ptr<CpuShare> cpu;  // It may be null.
  std::atomic<std::size_t> memory{0};
  std::atomic<std::size_t> set_aside{0};  // By RequireMemory().
  std::atomic<std::size_t> claimed{0};    // What programs have just mapped, and may be filling.
  // base/tasks/charge.h describes these three.
  std::atomic<std::size_t> overhead{0};
  std::atomic<std::size_t> caches{0};
  std::atomic<std::size_t> descriptors{0};
  std::atomic<std::size_t> threads{0};
  // The last places that its lines and its jobs took in the queue of `cpu`, whose lock guards them.
  std::uint64_t line_place = 0;
  std::uint64_t job_place = 0;

 private:
  std::mutex mutex_;
  std::string notices_;
  std::atomic<bool> has_notices_{false};
};

inline constexpr int kShuntFailedStatus = 125;

// Why a line ended early.
struct Ending {
  enum class Reach { kLineOnly, kJobsToo };

  static Ending Cancelled();

  int status = 0;
  std::string message;  // Whole lines for stderr.
  Reach reach = Reach::kJobsToo;
};

// What CallerTag() gives: that of the current task's line, or with no task that of this thread.
std::int64_t CurrentCallerTag();

class Parker;

// The deadline and cancellation of one line, shared by everything that it starts. Thread-safe, and
// always owned by a shared_ptr.
class Budget : public std::enable_shared_from_this<Budget> {
 public:
  Budget(std::shared_ptr<Quota> quota, std::chrono::duration<double> timeout,
         std::int64_t caller_tag = CurrentCallerTag());

  // The budget of a background job: a deadline of its own, shared with the jobs that it starts in
  // turn. While the line runs, a limit other than time that either of them passes ends both.
  std::shared_ptr<Budget> ForJob();

  // Stops every task of this budget at its next check. The first ending stands.
  void End(Ending ending);
  void End(Limit limit);
  // The line has returned: its jobs are on their own, and End() no longer has any effect.
  void Finish();

  bool ended() const { return ended_.load(std::memory_order_acquire); }
  const Ending& ending() const { return ending_; }  // Only once ended().
  // Whether this is `line`, or the budget of a job that it started.
  bool BelongsTo(const Budget& line) const { return this == &line || line_.get() == &line; }
  // The budget of the line: this one, unless it is a job's.
  const Budget& line() const { return line_ != nullptr ? *line_ : *this; }
  bool is_finished() const { return finished_; }
  // How many pooled threads work for the line and its jobs. It keeps the line's budget alive.
  std::shared_ptr<std::atomic<int>> line_threads();

  Deadline start() const { return start_; }
  Deadline deadline() const { return deadline_; }
  void MoveDeadline(Deadline deadline);
  const std::shared_ptr<Quota>& quota() const { return quota_; }
  std::int64_t caller_tag() const { return caller_tag_; }

  // Threads that block register here, so that an ending or a signal reaches them at once.
  void AddSleeper(Parker& parker);
  void RemoveSleeper(Parker& parker);
  void WakeSleepers();

 private:
  // False if the line has already returned.
  bool Record(const Ending& ending);

  const std::shared_ptr<Quota> quota_;
  const std::chrono::duration<double> timeout_;
  const std::int64_t caller_tag_;
  const Deadline start_ = Clock::now();
  std::atomic<Deadline> deadline_;
  std::shared_ptr<Budget> line_;  // Set for a job.
  std::atomic<bool> ended_{false};
  std::atomic<int> threads_{0};

  std::mutex mutex_;
  std::atomic<bool> finished_{false};
  Ending ending_;
  std::vector<Parker*> sleepers_;
  std::vector<std::weak_ptr<Budget>> jobs_;
};

}  // namespace shunt
