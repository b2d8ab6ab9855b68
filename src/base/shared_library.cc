#include "base/shared_library.h"

#include <dlfcn.h>

#include "base/processes/worker_path.h"

namespace shunt {

Expected<void> SharedLibrary::Check() const {
  if (handle_ != nullptr) return {};
  const std::string path = SHUNT_TRY(FindBundledFile(file_name_));
  void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return Fail(ELIBACC, std::string("Cannot load ") + dlerror());
  handle_ = handle;
  return {};
}

void* SharedLibrary::Find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace shunt
