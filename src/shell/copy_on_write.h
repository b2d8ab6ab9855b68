#pragma once

#include <atomic>
#include <memory>

namespace shunt::shell {

// A value that its copies share until one of them writes. An untouched one allocates nothing.
template <typename T>
class CopyOnWrite {
 public:
  const T& operator*() const {
    static const T kEmpty{};
    return value_ != nullptr ? *value_ : kEmpty;
  }
  const T* operator->() const { return &**this; }

  T& Write() {
    if (value_.use_count() != 1) value_ = std::make_shared<T>(**this);
    // The last other owner may have let go on another thread, after reading.
    std::atomic_thread_fence(std::memory_order_acquire);
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
};

}  // namespace shunt::shell
