#include "commands/awk/heap.h"

#include <algorithm>

#include "base/huge_pages.h"

namespace shunt::commands::awk {

void* Heap::Carve(std::size_t size) {
  if (size > left_) {
    const std::size_t slab_size = std::size_t{4096} << std::min<std::size_t>(slabs_.size(), 6);
    CheckBudget();
    charge_.Add(slab_size);
    next_ = slabs_.emplace_back(std::make_unique_for_overwrite<char[]>(slab_size)).get();
    left_ = slab_size;
  }
  left_ -= size;
  next_ += size;
  return next_ - size;
}

void* Heap::AllocateLarge(std::size_t size) {
  CheckBudget();
  charge_.Add(size);
  void* const memory = ::operator new(size);
  PreferHugePages(memory, size);
  return memory;
}

void Heap::FreeLarge(void* memory, std::size_t size) {
  ::operator delete(memory);
  charge_.Subtract(size);
}

void Buffer::Grow(std::size_t count) {
  RequireMemory(count);
  const std::size_t capacity = std::max(size_ + count, capacity_ + capacity_ / 2);
  auto* const data = static_cast<char*>(heap_.Allocate(capacity));
  std::memcpy(data, data_, size_);
  heap_.Free(data_, capacity_);
  data_ = data;
  capacity_ = capacity;
}

void Buffer::DropFront(std::size_t count) {
  size_ -= count;
  std::memmove(data_, data_ + count, size_);
}

}  // namespace shunt::commands::awk
