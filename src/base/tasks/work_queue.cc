#include "base/tasks/work_queue.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <deque>
#include <optional>

#include "base/tasks/per_process.h"
#include "base/tasks/task.h"
#include "base/tasks/thread_pool.h"
#include "base/tasks/wait.h"

namespace shunt {
namespace {

constexpr std::size_t kJobsPerWorker = 3;

constinit thread_local std::size_t rank_of_thread = 0;
constinit thread_local bool is_in_job = false;

struct Helpers {
  static std::size_t CountCores() {
    cpu_set_t allowed;
    return sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                      : CPU_SETSIZE;
  }

  const std::size_t cores = CountCores();
  std::atomic<std::size_t> busy{0};
};

}  // namespace

struct WorkQueue::State {
  struct Slot {
    void Run() noexcept {
      const bool was_in_job = std::exchange(is_in_job, true);
      try {
        sequel = std::exchange(job, nullptr)();
      } catch (...) {
        failure = std::current_exception();
      }
      is_in_job = was_in_job;
    }

    Job job;
    Sequel sequel;
    std::exception_ptr failure;
    std::optional<Task> task;  // If a helper has it.
    std::atomic<bool> is_done{false};
  };

  // The caller of these two holds the mutex.
  Slot* Claim() {
    if (claimed == slots.size()) return nullptr;
    has_work = claimed + 1 < slots.size();
    return &slots[claimed++];
  }

  void Recruit(const std::shared_ptr<State>& self) {
    const auto rank = static_cast<std::size_t>(std::countr_one(ranks));
    if (rank >= Workers()) return;
    Helpers& helpers = PerProcess<Helpers>();
    if (++helpers.busy < helpers.cores &&
        RunOnPool([self, rank] { self->Help(rank); }, Core::kOther)) {
      ranks |= 1U << rank;
    } else {
      --helpers.busy;
    }
  }

  // It leaves as soon as it runs out of work, and so is free for any other queue.
  void Help(std::size_t rank) {
    rank_of_thread = rank;
    std::unique_lock lock(mutex);
    for (bool has_waited = false; !is_closed;) {
      if (Slot* const slot = Claim()) {
        RunAsChild(*slot, lock);
        has_waited = false;
      } else if (std::exchange(has_waited, true)) {
        break;
      } else {
        lock.unlock();
        SpinBriefly(has_work);
        lock.lock();
      }
    }
    ranks &= ~(1U << rank);
    rank_of_thread = 0;
    --PerProcess<Helpers>().busy;
  }

  void RunAsChild(Slot& slot, std::unique_lock<std::mutex>& lock) {
    ++helped;
    slot.task.emplace(owner);
    lock.unlock();
    if (const TaskScope scope(*slot.task); true) slot.Run();
    lock.lock();
    slot.is_done = true;
    progress.NotifyAll();
    if (--helped == 0 && is_closed) idle.notify_one();
  }

  Task* const owner = Task::Current();
  std::mutex mutex;
  std::deque<Slot> slots;   // Only the owner adds and removes.
  std::size_t claimed = 0;  // The first so many are begun.
  std::size_t helped = 0;   // So many are running in helpers.
  unsigned ranks = 1;
  bool is_closed = false;
  std::atomic<bool> has_work{false};
  Condition progress;
  std::condition_variable idle;
};

WorkQueue::WorkQueue() : state_(std::make_shared<State>()) {}

WorkQueue::~WorkQueue() {
  std::unique_lock lock(state_->mutex);
  state_->is_closed = true;
  state_->has_work = true;
  for (State::Slot& slot : state_->slots) {
    if (slot.task && !slot.is_done) slot.task->Signal(SIGKILL);
  }
  state_->idle.wait(lock, [this] { return state_->helped == 0; });
  lock.unlock();
  state_->slots.clear();
}

std::size_t WorkQueue::Workers() { return std::min(PerProcess<Helpers>().cores, kMostWorkers); }

bool WorkQueue::IsWorthwhile() {
  constexpr std::size_t kRoomPerWorker = 16 << 20;
  const Task* const task = Task::Current();
  if (task == nullptr || Workers() == 1) return false;
  const Quota& quota = *task->budget().quota();
  return quota.HasRoomFor(std::max(quota.limits.memory / 2, Workers() * kRoomPerWorker));
}

std::size_t WorkQueue::Rank() { return rank_of_thread; }

bool WorkQueue::IsInJob() { return is_in_job; }

bool WorkQueue::empty() const { return state_->slots.empty(); }

void WorkQueue::Add(Job job) {
  if (const std::lock_guard lock(state_->mutex); true) {
    state_->slots.emplace_back().job = std::move(job);
    state_->has_work = true;
    if (state_->owner != nullptr && state_->slots.size() - state_->claimed > 1)
      state_->Recruit(state_);
  }
  while (!empty() &&
         (state_->slots.size() > kJobsPerWorker * Workers() || state_->slots.front().is_done))
    FinishOldest();
}

void WorkQueue::Finish() {
  while (!empty()) FinishOldest();
}

void WorkQueue::FinishOldest() {
  State::Slot& oldest = state_->slots.front();
  std::unique_lock lock(state_->mutex);
  while (!oldest.is_done) {
    State::Slot* const slot = state_->Claim();
    lock.unlock();
    if (slot != nullptr) {
      CheckBudget();
      slot->Run();
      slot->is_done = true;
    } else {
      SpinBriefly(oldest.is_done);
    }
    lock.lock();
    if (slot == nullptr) state_->progress.Wait(lock, [&] { return oldest.is_done.load(); });
  }
  Sequel sequel = std::move(oldest.sequel);
  const std::exception_ptr failure = oldest.failure;
  state_->slots.pop_front();
  --state_->claimed;
  lock.unlock();
  if (failure) std::rethrow_exception(failure);
  if (sequel) sequel();
}

}  // namespace shunt
