#pragma once

#include <atomic>

#include "base/result.h"

namespace shunt {

// A library in shunt's libexec folder. It is loaded on first use, so that it adds nothing to the
// start of a program that never asks for it. Keep one in a static variable: it stays loaded.
class SharedLibrary {
 public:
  constexpr explicit SharedLibrary(const char* file_name) : file_name_(file_name) {}

  // Loads it, unless an earlier call has. Nothing may be looked up until that has succeeded.
  Expected<void> Check() const;
  void* Find(const char* symbol) const;

 private:
  const char* file_name_;
  mutable std::atomic<void*> handle_{nullptr};
};

// libcurl, OpenSSL, libarchive, xz, zstd, libmagic and expat.
inline constinit const SharedLibrary kLibraries("libraries.so");
inline constinit const SharedLibrary kZlibNg("libz-ng.so.2");

// The function that the library's header declares as `function`. Each use looks it up once.
#define SHUNT_IMPORT(library, function)                                                           \
  ([] {                                                                                           \
    static const auto found = reinterpret_cast<decltype(&(function))>((library).Find(#function)); \
    return found;                                                                                 \
  }())

}  // namespace shunt
