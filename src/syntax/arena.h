#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace shunt::syntax {

// Owns nodes and text, and frees them all at once, so that no tree is too deep to destroy.
// One thread adds to it; any thread may read what is already there.
class Arena : public std::enable_shared_from_this<Arena> {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  template <typename T>
  T* New(const T& value = T()) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (Allocate(sizeof(T))) T(value);
  }

  template <typename T>
  std::span<T> CopyAll(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* copy = static_cast<T*>(Allocate(items.size_bytes()));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

  std::string_view Copy(std::string_view text) {
    return {CopyAll(std::span<const char>(text)).data(), text.size()};
  }

  // A pointer to one of this arena's nodes that keeps all of them alive. The arena must itself be
  // owned by a shared_ptr.
  template <typename T>
  std::shared_ptr<const T> Share(const T& node) const {
    return {shared_from_this(), &node};
  }

  size_t bytes() const { return bytes_; }

 private:
  struct Block {
    Block* previous;
  };

  void* Allocate(size_t size) {
    size = (size + alignof(Block) - 1) & ~(alignof(Block) - 1);
    if (size > left_) Grow(size);
    left_ -= size;
    next_ += size;
    return next_ - size;
  }
  void Grow(size_t size);

  Block* last_ = nullptr;
  char* next_ = nullptr;
  size_t left_ = 0;
  size_t bytes_ = 0;
};

}  // namespace shunt::syntax
