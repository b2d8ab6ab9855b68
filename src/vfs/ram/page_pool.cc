#include "vfs/ram/page_pool.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/huge_pages.h"
#include "base/tasks/per_process.h"

namespace shunt {
namespace {

constexpr std::ptrdiff_t kPagesPerSlab = kHugePage / kPooledPageSize;

// A slab is made only when no page is free, so there are never more than were once in use.
struct FreePages {
  std::mutex mutex;
  std::set<char*> pages;
};

}  // namespace

char* TakePooledPage() {
  FreePages& free = PerProcess<FreePages>();
  const std::lock_guard lock(free.mutex);
  if (free.pages.empty()) {
    char* const slab = HugeAllocator<char>().allocate(kHugePage);
    for (std::ptrdiff_t i = 0; i < kPagesPerSlab; ++i)
      free.pages.insert(slab + i * kPooledPageSize);
  }
  return free.pages.extract(free.pages.begin()).value();
}

void GiveBackPooledPage(char* page) {
  char* const slab = page - reinterpret_cast<std::uintptr_t>(page) % kHugePage;
  FreePages& free = PerProcess<FreePages>();
  std::unique_lock lock(free.mutex);
  free.pages.insert(page);
  const auto first = free.pages.lower_bound(slab);
  const auto last = free.pages.lower_bound(slab + kHugePage);
  if (std::distance(first, last) < kPagesPerSlab) return;
  free.pages.erase(first, last);
  lock.unlock();
  HugeAllocator<char>().deallocate(slab, kHugePage);
}

}  // namespace shunt
