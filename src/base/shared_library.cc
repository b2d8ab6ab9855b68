#include "base/shared_library.h"

#include <dlfcn.h>

namespace shunt {

Expected<void> SharedLibrary::Check() const {
  if (handle_ != nullptr) return {};
  void* const handle = dlopen(name_, RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return Fail(ELIBACC, std::string("Cannot load ") + dlerror());
  handle_ = handle;
  return {};
}

void* SharedLibrary::Find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace shunt
