#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "base/text/copy.h"

namespace shunt::commands::awk {

// All the memory of one run, held against the session's limit. Small blocks are recycled, so a
// program in a steady state allocates nothing.
class Heap {
 public:
  static constexpr std::size_t kGrain = 16;

  void* Allocate(std::size_t size) {
    if (size > kLargestSmall) return AllocateLarge(size);
    Block*& head = free_[ClassOf(size)];
    if (head == nullptr) return Carve(ClassOf(size) * kGrain);
    Block* const block = head;
    head = block->next;
    return block;
  }
  void Free(void* memory, std::size_t size) {
    if (size > kLargestSmall) return FreeLarge(memory, size);
    Block*& head = free_[ClassOf(size)];
    head = new (memory) Block{head};
  }

 private:
  struct Block {
    Block* next;
  };
  static constexpr std::size_t kLargestSmall = 512;

  static std::size_t ClassOf(std::size_t size) { return (size + kGrain - 1) / kGrain; }
  void* Carve(std::size_t size);
  void* AllocateLarge(std::size_t size);
  void FreeLarge(void* memory, std::size_t size);

  std::array<Block*, kLargestSmall / kGrain + 1> free_{};
  std::vector<std::unique_ptr<char[]>> slabs_;
  char* next_ = nullptr;
  std::size_t left_ = 0;
  MemoryCharge charge_;
};

template <typename T>
struct HeapAllocator {
  using value_type = T;

  HeapAllocator(Heap& owner) : heap(&owner) {}
  template <typename U>
  HeapAllocator(const HeapAllocator<U>& other) : heap(other.heap) {}
  bool operator==(const HeapAllocator&) const = default;

  T* allocate(std::size_t count) { return static_cast<T*>(heap->Allocate(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { heap->Free(memory, count * sizeof(T)); }

  Heap* heap;
};

template <typename T>
using Vector = std::vector<T, HeapAllocator<T>>;

// Text under construction.
class Buffer {
 public:
  explicit Buffer(Heap& heap)
      : heap_(heap), data_(static_cast<char*>(heap.Allocate(kFirstCapacity))) {}
  ~Buffer() { heap_.Free(data_, capacity_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  void Append(std::string_view text) { CopyShort(Extend(text.size()), text); }
  void Repeat(char byte, std::size_t count) { std::memset(Extend(count), byte, count); }
  void Put(char byte) { *Extend(1) = byte; }
  // Adds `count` bytes for the caller to fill in.
  char* Extend(std::size_t count) {
    if (count > capacity_ - size_) Grow(count);
    size_ += count;
    return data_ + size_ - count;
  }
  void DropFront(std::size_t count);
  void Clear() { size_ = 0; }

  std::string_view view() const { return {data_, size_}; }
  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kFirstCapacity = 128;

  void Grow(std::size_t count);

  Heap& heap_;
  char* data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = kFirstCapacity;
};

}  // namespace shunt::commands::awk
