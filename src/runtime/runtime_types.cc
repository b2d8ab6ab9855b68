#include "runtime/runtime_types.h"

// clang-format off
#define SHUNT_RUNTIME_TYPES(TYPE) \
  TYPE(MontyRuntimeType) \
  TYPE(QuickJsRuntimeType) \
  TYPE(PyodideRuntimeType) \
  TYPE(SandboxRuntimeType) \
  TYPE(DockerRuntimeType) \
  TYPE(SshRuntimeType) \
  TYPE(KubernetesRuntimeType)
// clang-format on

namespace shunt::runtime {

#define SHUNT_DECLARE_RUNTIME(function) RuntimeType function();
SHUNT_RUNTIME_TYPES(SHUNT_DECLARE_RUNTIME)

std::span<const RuntimeType> RuntimeTypes() {
#define SHUNT_LIST_RUNTIME(function) function(),
  static const std::vector<RuntimeType> kTypes{SHUNT_RUNTIME_TYPES(SHUNT_LIST_RUNTIME)};
  return kTypes;
}

}  // namespace shunt::runtime
