#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/huge_pages.h"
#include "base/tasks/budget.h"
#include "base/text/copy.h"

namespace shunt::commands::jq {

// The engine has met an error, or something whose answer it is not sure of.
struct LeftToLibjq {};

[[noreturn]] void LeaveToLibjq();

inline void Require(bool condition) {
  if (!condition) [[unlikely]]
    LeaveToLibjq();
}

// Adds to `charge` if the session has room for that. libjq may need less, so this ends no line.
void ChargeIfRoom(MemoryCharge& charge, std::size_t bytes);

// Whether the session has half of its memory left.
bool HasMemoryToSpare();

// What a pool may hold for the values of so much input.
constexpr std::size_t MostForInput(std::size_t bytes) { return (32 << 20) + 32 * bytes; }

// Memory that is given back all at once. Nothing in it is destroyed. One thread uses it at a time.
class Pool {
 public:
  explicit Pool(std::size_t most_bytes) : most_bytes_(most_bytes) {}
  ~Pool() { DropBlocks(0); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // Past this, the work is left to libjq, which frees each value when it is done with it.
  void set_most_bytes(std::size_t bytes) { most_bytes_ = bytes; }

  template <typename T>
  T* Allocate(std::size_t count) {
    const std::size_t size = (count * sizeof(T) + kAlignment - 1) & -kAlignment;
    if (size > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      AddBlock(size);
    return reinterpret_cast<T*>(std::exchange(next_, next_ + size));
  }
  void Clear();
  std::size_t bytes() const { return charge_.bytes(); }

 private:
  static constexpr std::size_t kAlignment = 8;

  void AddBlock(std::size_t least);
  void DropBlocks(std::size_t kept);

  std::size_t most_bytes_;
  std::vector<std::span<char>> blocks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  MemoryCharge charge_;
};

// A vector in a pool. Its items stay valid after it, until the pool is cleared.
template <typename T>
class PoolVector {
 public:
  explicit PoolVector(Pool& pool, std::size_t capacity = 0)
      : pool_(&pool), items_(pool.Allocate<T>(capacity)), capacity_(capacity) {}

  void Add(T item) {
    if (size_ == capacity_) [[unlikely]]
      Grow(1);
    items_[size_++] = item;
  }
  void Append(std::span<const T> items) {
    if (items.size() > capacity_ - size_) [[unlikely]]
      Grow(items.size());
    CopyShort(reinterpret_cast<char*>(items_ + size_),
              {reinterpret_cast<const char*>(items.data()), items.size_bytes()});
    size_ += items.size();
  }
  void Truncate(std::size_t size) { size_ = size; }

  std::size_t size() const { return size_; }
  std::span<T> items() const { return {items_, size_}; }

 private:
  [[gnu::noinline]] void Grow(std::size_t more) {
    capacity_ = std::max({2 * capacity_, size_ + more, 32 / sizeof(T)});
    items_ = std::copy_n(items_, size_, pool_->Allocate<T>(capacity_)) - size_;
  }

  Pool* pool_;
  T* items_;
  std::size_t capacity_;
  std::size_t size_ = 0;
};

class PoolText : public PoolVector<char> {
 public:
  using PoolVector::PoolVector;

  void Append(std::string_view text) { PoolVector::Append(text); }
  std::string_view view() const { return {items().data(), size()}; }
};

}  // namespace shunt::commands::jq
