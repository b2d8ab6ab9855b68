#include "base/shared_library.h"

#include <dlfcn.h>

namespace shunt {

SharedLibrary::SharedLibrary(const char* name)
    : name_(name), handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {}

Result<void> SharedLibrary::Check() const {
  if (handle_ == nullptr) return Fail(ELIBACC, std::string("Cannot load ") + name_);
  return {};
}

void* SharedLibrary::Find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace shunt
