#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace shunt {

// For memory that is about to be filled. Faulting in small pages takes several times as long.
inline void PreferHugePages(void* memory, std::size_t size) {
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  if (size >= skipped + kHugePage)
    madvise(static_cast<char*>(memory) + skipped, (size - skipped) & -kHugePage, MADV_HUGEPAGE);
}

template <typename Container>
void ReserveToFill(Container& container, std::size_t count) {
  container.reserve(count);
  PreferHugePages(container.data(), count * sizeof *container.data());
}

}  // namespace shunt
