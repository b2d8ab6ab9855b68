#pragma once

// The test that copy-on-write data makes before it writes in place.

#include <atomic>
#include <memory>

namespace shunt {

// Whether what `pointer` owns may be changed in place. Unlike a bare use_count(), it orders this
// thread after the last reads of an owner that has just let go on another.
template <typename T>
bool IsSoleOwner(const std::shared_ptr<T>& pointer) {
#ifdef __SANITIZE_THREAD__
  // It knows no fences, but dropping a copy orders the threads too.
  return std::shared_ptr<T>(pointer).use_count() == 2;
#else
  const bool is_sole = pointer.use_count() == 1;
  std::atomic_thread_fence(std::memory_order_acquire);
  return is_sole;
#endif
}

}  // namespace shunt
