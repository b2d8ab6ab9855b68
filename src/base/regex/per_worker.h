#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "base/tasks/work_queue.h"

namespace shunt::regex {

// A `T` for each worker, for what changes as it runs within a matcher that threads share.
template <typename T>
class PerWorker {
  struct Release {
    void operator()(T* /*value*/) const { is_taken->store(false, std::memory_order_release); }
    std::atomic<bool>* is_taken;
  };

 public:
  using Lock = std::unique_ptr<T, Release>;

  // Null if another thread of this rank has it.
  Lock TryLock() {
    Slot& slot = slots_[WorkQueue::Rank()];
    const bool is_taken = slot.is_taken.exchange(true, std::memory_order_acquire);
    return Lock(is_taken ? nullptr : &slot.value, {&slot.is_taken});
  }

 private:
  struct Slot {
    std::atomic<bool> is_taken{false};
    T value{};
    std::array<char, 56 - sizeof(T)> padding{};  // To a cache line.
  };

  std::array<Slot, kMostWorkers> slots_;
};

}  // namespace shunt::regex
