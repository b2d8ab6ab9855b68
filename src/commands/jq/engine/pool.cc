#include "commands/jq/engine/pool.h"

#include "base/tasks/task.h"

namespace shunt::commands::jq {

void LeaveToLibjq() { throw LeftToLibjq{}; }

void ChargeIfRoom(MemoryCharge& charge, std::size_t bytes) {
  // The worker needs some to start.
  constexpr std::size_t kSpare = 4 << 20;
  const Task* const task = Task::Current();
  Require(task == nullptr || task->budget().quota()->HasRoomFor(bytes + kSpare));
  charge.Add(bytes);
}

bool HasMemoryToSpare() {
  const Task* const task = Task::Current();
  if (task == nullptr) return true;
  const Quota& quota = *task->budget().quota();
  return quota.HasRoomFor(quota.limits.memory / 2);
}

void Pool::AddBlock(std::size_t least) {
  constexpr std::size_t kFirstBlock = 16 << 10;
  CheckBudget();
  const std::size_t usual = std::clamp(3 * charge_.bytes(), kFirstBlock, kHugePage);
  const std::size_t size = std::max(least, usual);
  Require(charge_.bytes() + size <= most_bytes_);
  ChargeIfRoom(charge_, size);
  next_ = blocks_.emplace_back(HugeAllocator<char>().allocate(size), size).data();
  end_ = next_ + size;
}

void Pool::DropBlocks(std::size_t kept) {
  for (; blocks_.size() > kept; blocks_.pop_back()) {
    HugeAllocator<char>().deallocate(blocks_.back().data(), blocks_.back().size());
    charge_.Subtract(blocks_.back().size());
  }
}

void Pool::Clear() {
  if (blocks_.empty()) return;
  if (blocks_.size() > 1) {
    // The next value is likely to be as large.
    if (blocks_.back().size() <= kHugePage) std::swap(blocks_.front(), blocks_.back());
    DropBlocks(1);
  }
  next_ = blocks_.front().data();
  end_ = next_ + blocks_.front().size();
}

}  // namespace shunt::commands::jq
