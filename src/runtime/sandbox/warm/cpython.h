#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

// CPython is reached by its functions' names, so that one library serves every version.

namespace shunt::runtime::sandbox {

using Object = struct PythonObject*;

// One of CPython's functions. If it lacks one, this process ends and commands start fresh ones.
template <typename Function>
Function* Find(const char* name) {
  void* const found = dlsym(RTLD_DEFAULT, name);
  if (found == nullptr) _exit(EXIT_FAILURE);
  return reinterpret_cast<Function*>(found);
}

}  // namespace shunt::runtime::sandbox
