#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

namespace shunt {

// A value behind a lock, for what most lines never touch. Until its first use it costs one pointer.
template <typename T>
class Seldom {
 public:
  Seldom() = default;
  ~Seldom() { delete guarded_.load(std::memory_order_relaxed); }
  Seldom(const Seldom&) = delete;
  Seldom& operator=(const Seldom&) = delete;

  // Returns `use(value)`.
  template <typename Use>
  auto With(Use use) const {
    if (Guarded* none = nullptr; guarded_ == nullptr) {
      auto made = std::make_unique<Guarded>();
      if (guarded_.compare_exchange_strong(none, made.get())) std::ignore = made.release();
    }
    Guarded& guarded = *guarded_;
    const std::lock_guard lock(guarded.mutex);
    return use(guarded.value);
  }

  T Copy() const {
    return guarded_ == nullptr ? T() : With([](const T& value) { return value; });
  }

  // Returns the value, and leaves a new one.
  T Take() {
    return guarded_ == nullptr ? T() : With([](T& value) { return std::exchange(value, T()); });
  }

 private:
  struct Guarded {
    std::mutex mutex;
    T value;
  };

  mutable std::atomic<Guarded*> guarded_{nullptr};
};

}  // namespace shunt
