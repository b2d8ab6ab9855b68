#pragma once

#include <memory>

#include "base/sole_owner.h"

namespace shunt::shell {

// A value that its copies share until one of them writes. An untouched one allocates nothing.
// One task uses each copy.
template <typename T>
class CopyOnWrite {
 public:
  const T& operator*() const {
    static const T kEmpty{};
    return value_ != nullptr ? *value_ : kEmpty;
  }
  const T* operator->() const { return &**this; }

  T& Write() {
    if (!IsSoleOwner(value_)) value_ = std::make_shared<T>(**this);
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
};

}  // namespace shunt::shell
