#pragma once

#include <atomic>

#include "base/result.h"

namespace shunt {

// A library of the system that is loaded on first use, so that it adds nothing to the start of a
// program that never asks for it. Keep one in a function's static variable: it stays loaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : name_(name) {}

  // Loads it, unless an earlier call has. Nothing may be looked up until that has succeeded.
  Expected<void> Check() const;
  void* Find(const char* symbol) const;

 private:
  const char* name_;
  mutable std::atomic<void*> handle_{nullptr};
};

// The function that the library's header declares as `function`. Each use looks it up once.
#define SHUNT_IMPORT(library, function)                                                           \
  ([] {                                                                                           \
    static const auto found = reinterpret_cast<decltype(&(function))>((library).Find(#function)); \
    return found;                                                                                 \
  }())

}  // namespace shunt
