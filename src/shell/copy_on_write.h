#pragma once

#include <memory>

#include "base/sole_owner.h"

namespace shunt::shell {

// A value that its copies share until one of them writes. An untouched one allocates nothing.
// One task uses each copy.
template <typename T>
class CopyOnWrite {
 public:
  const T& operator*() const { return value_ != nullptr ? *value_ : Empty(); }
  const T* operator->() const { return &**this; }

  T& Write() {
    if (!IsSoleOwner(value_)) Detach();
    return *value_;
  }

 private:
  // These two are kept apart, so that the usual cases are small enough to be inlined.
  [[gnu::noinline]] static const T& Empty() {
    static const T kEmpty{};
    return kEmpty;
  }
  [[gnu::noinline]] void Detach() { value_ = std::make_shared<T>(**this); }

  std::shared_ptr<T> value_;
};

}  // namespace shunt::shell
