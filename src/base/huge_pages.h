#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <vector>

// For memory that is about to be filled. Faulting in small pages takes many times as long.

namespace shunt {

inline constexpr std::size_t kHugePage = 2 << 20;

inline void PreferHugePages(void* memory, std::size_t size) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  if (size >= skipped + kHugePage)
    madvise(static_cast<char*>(memory) + skipped, (size - skipped) & -kHugePage, MADV_HUGEPAGE);
}

template <typename Container>
void ReserveToFill(Container& container, std::size_t count) {
  container.reserve(count);
  PreferHugePages(container.data(), count * sizeof *container.data());
}

// Before a text that may be long grows to `size`.
inline void ReserveIfLong(std::string& text, std::size_t size) {
  if (size < kHugePage || size <= text.capacity()) return;
  std::string longer;
  ReserveToFill(longer, std::max(size, 2 * text.capacity()));
  text.swap(longer.append(text));
}

// A large block starts and ends with a huge page, so it may take up to one more than it asks for.
template <typename T>
struct HugeAllocator {
  using value_type = T;

  HugeAllocator() = default;
  template <typename U>
  HugeAllocator(const HugeAllocator<U>& /*other*/) {}
  bool operator==(const HugeAllocator&) const = default;

  T* allocate(std::size_t count) {
    if (!IsLarge(count)) return std::allocator<T>().allocate(count);
    const std::size_t size = (count * sizeof(T) + kHugePage - 1) & -kHugePage;
    void* const memory = ::operator new(size, std::align_val_t{kHugePage});
    PreferHugePages(memory, size);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) {
    if (!IsLarge(count)) return std::allocator<T>().deallocate(memory, count);
    ::operator delete(memory, std::align_val_t{kHugePage});
  }

 private:
  static bool IsLarge(std::size_t count) { return count >= kHugePage / 2 / sizeof(T); }
};

template <typename T>
using HugeVector = std::vector<T, HugeAllocator<T>>;

}  // namespace shunt
