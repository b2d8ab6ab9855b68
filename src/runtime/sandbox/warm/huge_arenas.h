#pragma once

#include <sys/mman.h>

#include <atomic>
#include <cstddef>

#include "base/huge_pages.h"

namespace shunt::runtime::sandbox {

// CPython's PyObjectArenaAllocator.
struct ArenaAllocator {
  void* context;
  void* (*allocate)(void* context, std::size_t size);
  void (*release)(void* context, void* memory, std::size_t size);
};

// Gives CPython two arenas from each huge page, once it has shown that it grows. Faulting them in
// small pages takes a twentieth of a large import. `usual` must map what it allocates.
inline ArenaAllocator WithHugeArenas(const ArenaAllocator& usual) {
  static constexpr std::size_t kArena = kHugePage / 2;
  static constexpr std::size_t kSmallArenas = 2;
  static const auto allocate_usually = usual.allocate;
  static std::atomic<std::size_t> count;
  static std::atomic<char*> spare;
  const auto allocate = [](void* context, std::size_t size) -> void* {
    if (size != kArena || ++count <= kSmallArenas) return allocate_usually(context, size);
    if (char* const half = spare.exchange(nullptr)) return half;
    char* const page = static_cast<char*>(allocate_usually(context, kHugePage));
    if (page == nullptr) return allocate_usually(context, size);
    PreferHugePages(page, kHugePage);
    if (char* const other = spare.exchange(page + kArena)) munmap(other, kArena);
    return page;
  };
  return {usual.context, allocate, usual.release};
}

}  // namespace shunt::runtime::sandbox
