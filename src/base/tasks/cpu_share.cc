#include "base/tasks/cpu_share.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/tasks/per_process.h"

namespace shunt {
namespace {

using std::chrono::milliseconds;

// So long, a line goes ahead of its workspace's busy jobs. It may be the one that kills them.
constexpr milliseconds kHeadStart{20};
// A task that has a turn may be stuck on a lock that one without holds.
constexpr milliseconds kLongestStall{20};
constexpr milliseconds kPlanLife{50};
constexpr milliseconds kActivityLife{1000};
// Past this for each core, real processes would also starve the host, and those who watch them.
constexpr int kCrushingLoad = 32;

constinit std::atomic<int> core_count{0};
constinit thread_local bool thread_has_turn = false;
thread_local std::shared_ptr<CpuShare> turn_giver;

}  // namespace

// The workspaces that have lately been active.
struct CpuShare::Registry {
  std::vector<std::shared_ptr<CpuShare>> Active(Deadline now) {
    std::vector<std::shared_ptr<CpuShare>> active;
    std::erase_if(shares, [&](const std::weak_ptr<CpuShare>& known) {
      const std::shared_ptr<CpuShare> share = known.lock();
      if (share == nullptr) return true;
      if (share->task_load_ > 0 || now - share->last_active_.load() < kActivityLife) {
        active.push_back(share);
        return false;
      }
      share->cores_ = CoreRange();
      share->is_registered_ = false;
      return true;
    });
    return active;
  }

  // While the cores are contended, those who want more than their part split what the rest leave.
  void Plan(Deadline now) {
    cpu_set_t allowed;
    const int cores = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : CPU_SETSIZE;
    core_count = cores;
    const std::vector<std::shared_ptr<CpuShare>> active = Active(now);
    const int part = std::max<int>(1, cores / std::max<std::size_t>(active.size(), 1));
    std::vector<CpuShare*> heavy;
    int load_of_all = 0;
    int spared = 0;
    bool spares_some = false;
    for (const std::shared_ptr<CpuShare>& share : active) {
      const int load = share->task_load_ + share->process_load_;
      load_of_all += load;
      spares_some |= load <= part || share->process_load_ > kCrushingLoad * cores;
      if (load > part) {
        heavy.push_back(share.get());
      } else {
        spared += load;
        share->cores_ = CoreRange();
      }
    }
    const int usable = std::max(1, cores - (spares_some ? std::max({1, cores / 4, spared}) : 0));
    const int count = static_cast<int>(heavy.size());
    for (int rank = 0; rank < count; ++rank) {
      const int first = rank * usable / count;
      const int size = std::max(1, (rank + 1) * usable / count - first);
      const bool is_confined = load_of_all >= cores && size < cores;
      heavy[rank]->cores_ = is_confined ? CoreRange{first, size} : CoreRange();
    }
    next_plan = now + kPlanLife;
  }

  std::mutex mutex;
  std::vector<std::weak_ptr<CpuShare>> shares;
  std::atomic<Deadline> next_plan{};
};

void CpuShare::NoteActivity(Deadline now) {
  Registry& registry = PerProcess<Registry>();
  last_active_ = now;
  if (is_registered_ && now < registry.next_plan.load()) return;
  const std::lock_guard lock(registry.mutex);
  if (!is_registered_.exchange(true)) registry.shares.push_back(weak_from_this());
  if (now >= registry.next_plan.load()) registry.Plan(now);
}

CoreRange CpuShare::cores() {
  NoteActivity(Clock::now());
  return cores_;
}

int CpuShare::MostTurns() const {
  const int count = cores_.load().count;
  return count > 0 ? count : core_count.load();
}

void CpuShare::TakeTurn(const Budget& budget) {
  Yield();
  const Deadline now = Clock::now();
  NoteActivity(now);
  const bool is_line = &budget.line() == &budget;
  if (is_line && now - budget.start() < kHeadStart) return;
  std::unique_lock lock(mutex_);
  if (waiters_.empty() && turns_ < MostTurns()) {
    ++turns_;
  } else {
    AwaitTurn(lock, is_line ? budget.quota()->line_place : budget.quota()->job_place);
  }
  task_load_ = turns_ + static_cast<int>(waiters_.size());
  thread_has_turn = true;
  turn_giver = shared_from_this();
}

// Each task queues behind those of its own kind, so a session's 500 jobs count as one.
void CpuShare::AwaitTurn(std::unique_lock<std::mutex>& lock, std::uint64_t& last_place) {
  Waiter self;
  last_place = std::max(last_place, served_place_) + 1;
  const auto place = waiters_.emplace(last_place, &self);
  ++task_load_;
  const auto is_next = [&] { return self.has_turn || waiters_.begin() == place; };
  try {
    while (true) {
      self.condition.Wait(lock, is_next);
      const std::uint64_t served = served_place_;
      if (self.condition.Wait(lock, [&] { return self.has_turn; }, After(kLongestStall))) return;
      if (served == served_place_) break;
    }
  } catch (...) {
    self.has_turn ? static_cast<void>(--turns_) : static_cast<void>(waiters_.erase(place));
    GrantTurns();
    throw;
  }
  waiters_.erase(place);
  ++turns_;
  GrantTurns();
}

void CpuShare::GrantTurns() {
  while (!waiters_.empty()) {
    Waiter& next = *waiters_.begin()->second;
    next.condition.NotifyAll();
    if (turns_ >= MostTurns()) break;
    next.has_turn = true;
    ++turns_;
    served_place_ = waiters_.begin()->first;
    waiters_.erase(waiters_.begin());
  }
  task_load_ = turns_ + static_cast<int>(waiters_.size());
}

void CpuShare::Yield() {
  if (!std::exchange(thread_has_turn, false)) return;
  const std::shared_ptr<CpuShare> share = std::move(turn_giver);
  const std::lock_guard lock(share->mutex_);
  --share->turns_;
  share->GrantTurns();
}

}  // namespace shunt
