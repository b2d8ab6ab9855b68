#include "base/tasks/stack.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>

#include "base/tasks/charge.h"
#include "base/tasks/task.h"

namespace shunt {
namespace {

// Asking for the main thread's stack reads a file under /proc, which shallow lines can skip.
constexpr std::uintptr_t kShallow = 48 << 10;
constexpr std::uintptr_t kStep = 128 << 10;
// Room for the frames between two checks, for libraries and for unwinding.
constexpr std::uintptr_t kReserve = 256 << 10;
constexpr std::uintptr_t kMostStack = 64 << 20;

struct Bounds {
  std::uintptr_t lowest = 0;
  std::size_t size = 0;
};

const Bounds& StackBounds() {
  static thread_local const Bounds kBounds = [] {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return Bounds();
    void* lowest = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    return Bounds{reinterpret_cast<std::uintptr_t>(lowest), size};
  }();
  return kBounds;
}

constinit thread_local std::uintptr_t stack_top = 0;
constinit thread_local bool is_stack_deep = false;
thread_local Charge stack_charge(Resource::kOverhead);

}  // namespace

namespace detail {

constinit thread_local std::uintptr_t stack_floor = UINTPTR_MAX;

void OnStackFloor(std::uintptr_t position) {
  if (stack_floor == UINTPTR_MAX) {
    stack_top = position;
    stack_floor = position - kShallow;
    return;
  }
  const std::uintptr_t last = std::max(StackBounds().lowest + kReserve, stack_top - kMostStack);
  if (position >= last) {
    is_stack_deep = true;
    const std::uintptr_t next = std::max(last, position - kStep);
    stack_charge.Set(stack_top - next);
    stack_floor = next;
    return;
  }
  if (Task* task = Task::Current()) {
    task->budget().End({kShuntFailedStatus,
                        "shunt: nesting depth limit exceeded: the stack is full (limits.depth)\n"});
  }
  throw BudgetEnded();
}

}  // namespace detail

void ReleaseStack() {
  if (!std::exchange(is_stack_deep, false)) return;
  stack_charge = Charge(Resource::kOverhead);
  constexpr std::uintptr_t kAlignment = 64 << 10;  // No page is larger.
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::uintptr_t from = std::exchange(detail::stack_floor, UINTPTR_MAX) & -kAlignment;
  const std::uintptr_t to = (here - kShallow) & -kAlignment;
  // A coroutine of the host's may run on a stack that is not the thread's.
  const auto [lowest, size] = StackBounds();
  if (lowest <= from && from < to && here < lowest + size)
    madvise(reinterpret_cast<void*>(from), to - from, MADV_DONTNEED);
}

}  // namespace shunt
