// Stands in front of a worker's malloc, and asks for more memory when that fails.

#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "base/processes/allowance.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
std::size_t malloc_usable_size(void* block) noexcept;
}

namespace {

bool AskFor(std::uint64_t bytes) {
  char is_granted = 0;
  return write(shunt::kAllowanceFd, &bytes, sizeof bytes) > 0 &&
         TEMP_FAILURE_RETRY(read(shunt::kAllowanceFd, &is_granted, 1)) > 0 && is_granted != 0;
}

// `least` may do if a block can grow where it is. Another thread may use up what was granted.
void* Retry(std::size_t least, std::size_t most, auto allocate) {
  for (const std::size_t bytes : {least, most, most}) {
    if (!AskFor(bytes)) break;
    if (void* const block = allocate()) return block;
  }
  errno = ENOMEM;
  return nullptr;
}

void* Allocate(std::size_t size, auto allocate) {
  void* const block = allocate();
  return block != nullptr ? block : Retry(size, size, allocate);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t size) noexcept {
  return Allocate(size, [=] { return __libc_malloc(size); });
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  return Allocate(count * size, [=] { return __libc_calloc(count, size); });
}

void* realloc(void* block, std::size_t size) noexcept {
  const auto resize = [=] { return __libc_realloc(block, size); };
  void* const resized = resize();
  if (resized != nullptr || size == 0) return resized;
  const std::size_t old_size = malloc_usable_size(block);
  return Retry(size > old_size ? size - old_size : 0, size, resize);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = Allocate(size + alignment, [=] { return __libc_memalign(alignment, size); });
  return *block != nullptr ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
