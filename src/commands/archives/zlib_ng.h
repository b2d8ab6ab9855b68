#pragma once

// zlib-ng, which is two to three times as fast as zlib. No source file can include both.

#define ZLIB_CONST
#include <zlib-ng.h>

#include "base/shared_library.h"
#include "toolkit/context.h"

namespace shunt::commands {

inline const SharedLibrary& ZlibNg() {
  if (const Expected<void> loaded = kZlibNg.Check(); !loaded) Die("{}", loaded.error().message);
  return kZlibNg;
}

}  // namespace shunt::commands

#define SHUNT_ZNG(function) SHUNT_IMPORT(::shunt::commands::ZlibNg(), zng_##function)
