// How a session's memory is counted. budget.h declares all of it.
#include <malloc.h>

#include <algorithm>
#include <utility>

#include "base/tasks/budget.h"
#include "base/tasks/task.h"

namespace shunt {
namespace {

// What any session needs for a few threads, pipes and workers, however low its limit is.
constexpr std::size_t kFreeOverhead = std::size_t{24} << 20;
constexpr std::size_t kWorthSettingAside = 64 << 10;

std::size_t HeldBy(const Quota& quota) {
  const std::size_t overhead = quota.overhead.load(std::memory_order_relaxed);
  return quota.memory.load(std::memory_order_relaxed) + overhead -
         std::min(overhead, kFreeOverhead);
}

// Left to itself, malloc keeps up to 64 MiB of freed blocks for each of many threads. Stopping that
// costs the whole process some speed, so it waits for a session that needs it.
void HaveLargeBlocksReturned(std::size_t limit) {
  static constinit std::atomic<std::size_t> threshold{SIZE_MAX};
  const std::size_t wanted = std::clamp<std::size_t>(limit / 256, 256 << 10, 4 << 20);
  if (wanted >= threshold.load(std::memory_order_relaxed)) return;
  threshold = wanted;
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(wanted));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * wanted));
}

// Some of what is set aside has been dropped again, so it gets a margin.
bool IsOverbooked(const Quota& quota) {
  const std::size_t limit = quota.limits.memory;
  const std::size_t total = HeldBy(quota) + quota.set_aside.load(std::memory_order_relaxed);
  if (total > limit / 8) HaveLargeBlocksReturned(limit);
  return total > limit && total - limit > limit / 4;
}

}  // namespace

bool Quota::HasRoomFor(std::size_t bytes) const {
  return bytes <= limits.memory && HeldBy(*this) <= limits.memory - bytes;
}

bool Quota::HasRoomForOverhead() const { return overhead <= kFreeOverhead || HasRoomFor(0); }

void Task::SetAside(std::size_t bytes) {
  if (bytes == set_aside_) return;
  budget_.quota()->set_aside += bytes - std::exchange(set_aside_, bytes);  // Wraps to shrink.
}

void SetMemoryAside(std::size_t bytes) {
  Task* const task = Task::Current();
  if (bytes < kWorthSettingAside || task == nullptr || bytes <= task->set_aside()) return;
  task->SetAside(bytes);
  if (IsOverbooked(*task->budget().quota())) ExceedLimit(Limit::kMemory);
}

void RequireMemory(std::size_t bytes) {
  const Task* task = Task::Current();
  if (task != nullptr && !task->budget().quota()->HasRoomFor(bytes)) ExceedLimit(Limit::kMemory);
  SetMemoryAside(bytes);
}

void ForgetRequiredMemory() {
  if (Task* const task = Task::Current()) task->SetAside(0);
}

void MemoryCharge::Reserve(std::size_t bytes) {
  Task* const task = Task::Current();
  if (quota_ == nullptr) {
    if (task == nullptr) return;
    quota_ = task->budget().quota();
  }
  if (task != nullptr && bytes > reserved_) {
    const std::size_t growth = bytes - reserved_;
    RequireMemory(growth);
    task->SetAside(task->set_aside() - std::min(task->set_aside(), growth));
  }
  const std::size_t wanted = bytes + std::min(bytes / 4, kMostSpare / 2);
  quota_->memory.fetch_add(wanted - reserved_, std::memory_order_relaxed);  // Wraps to shrink.
  reserved_ = wanted;
}

void MemoryCharge::Release() { quota_->memory.fetch_sub(reserved_, std::memory_order_relaxed); }

}  // namespace shunt
