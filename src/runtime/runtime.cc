#include "runtime/runtime.h"

namespace shunt::runtime {

int Runtime::RunLine(Context& ctx, std::string_view line) {
  const Process shell = ctx.Child({"sh", "-c", std::string(line)});
  Context inner(shell, ctx.launcher);
  const int status = Run(inner, {});
  inner.out.Flush();
  return status;
}

}  // namespace shunt::runtime
