#pragma once

// Shares the processor between workspaces, where the kernel would share it between threads. It
// needs no privilege: busy tasks take turns, and real processes are kept to some of the cores.

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "base/tasks/budget.h"
#include "base/tasks/wait.h"

namespace shunt {

// Some of the cores that the process may use, by their rank among those. No count stands for all.
struct CoreRange {
  bool operator==(const CoreRange&) const = default;

  int first = 0;
  int count = 0;
};

// One workspace's share. Thread-safe, and always owned by a shared_ptr.
class CpuShare : public std::enable_shared_from_this<CpuShare> {
 public:
  // For a task that is about to go on for a tick. It waits while the workspace's cores are all in
  // use, and so may throw a Stop.
  void TakeTurn(const Budget& budget);
  // Ends this thread's turn, if it has one.
  static void Yield();

  // Notes a change in how many threads of the workspace's real processes want to run.
  void AddProcessLoad(int threads) { process_load_ += threads; }
  // Where those should run for now.
  CoreRange cores();

 private:
  struct Registry;
  struct Waiter {
    Condition condition;
    bool has_turn = false;
  };

  void NoteActivity(Deadline now);
  void AwaitTurn(std::unique_lock<std::mutex>& lock, std::uint64_t& last_place);
  int MostTurns() const;
  void GrantTurns();

  std::atomic<Deadline> last_active_{};
  std::atomic<bool> is_registered_{false};
  std::atomic<int> task_load_{0};  // Tasks that have a turn, or wait for one.
  std::atomic<int> process_load_{0};
  std::atomic<CoreRange> cores_{};

  std::mutex mutex_;
  int turns_ = 0;
  std::multimap<std::uint64_t, Waiter*> waiters_;  // By place.
  std::uint64_t served_place_ = 0;
};

}  // namespace shunt
