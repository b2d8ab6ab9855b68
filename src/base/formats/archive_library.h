#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <exception>
#include <utility>

#include "base/shared_library.h"

// What ArchiveReader and ArchiveWriter need to call libarchive.

namespace shunt {

#define SHUNT_ARCHIVE(function) SHUNT_IMPORT(kLibraries, archive_##function)

// The library converts names to and from the thread's character set. Under kBytes it cannot, and
// then keeps them as they are.
class CharsetScope {
 public:
  enum class Charset : bool { kBytes, kUtf8 };

  explicit CharsetScope(Charset charset) {
    static const locale_t kBytes = newlocale(LC_CTYPE_MASK, "C", nullptr);
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(charset == Charset::kUtf8 ? kUtf8 : kBytes);
  }
  ~CharsetScope() { uselocale(before_); }
  CharsetScope(const CharsetScope&) = delete;
  CharsetScope& operator=(const CharsetScope&) = delete;

 private:
  locale_t before_;
};

// An exception cannot pass through the library, so a callback keeps it for whoever called in.
template <typename Action>
la_int64_t Deferring(std::exception_ptr& thrown, Action action) noexcept {
  try {
    if (!thrown) return static_cast<la_int64_t>(action());
  } catch (...) {
    thrown = std::current_exception();
  }
  return ARCHIVE_FATAL;
}

inline Error LastArchiveError(archive* handle) {
  const char* const text = SHUNT_ARCHIVE(error_string)(handle);
  return {text != nullptr ? text : "Damaged archive", EIO};
}

}  // namespace shunt
