// The shared library has a C++ runtime of its own. When it catches what a caller's runtime threw,
// its count of exceptions in flight drops below zero, and std::uncaught_exceptions() would be wrong
// on that thread from then on.

#include <cxxabi.h>

#include <algorithm>

namespace {

// As in the Itanium C++ ABI.
struct ExceptionGlobals {
  void* caught;
  int uncaught;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void* __real___cxa_begin_catch(void* thrown) noexcept;

extern "C" void* __wrap___cxa_begin_catch(void* thrown) noexcept {
  void* const object = __real___cxa_begin_catch(thrown);
  int& uncaught = reinterpret_cast<ExceptionGlobals*>(abi::__cxa_get_globals())->uncaught;
  uncaught = std::max(uncaught, 0);
  return object;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
