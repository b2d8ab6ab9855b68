#include "runtime/runtime.h"

#include "base/workers.h"
#include "runtime/builtin_runtimes.h"

namespace shunt::runtime {

int Runtime::RunLine(Context& ctx, std::string_view line, const Call& call) {
  const Process shell = ctx.Child({"sh", "-c", std::string(line)});
  Context inner(shell, ctx.launcher);
  const int status = Run(inner, call);
  inner.out.Flush();
  return status;
}

std::shared_ptr<Workers> MakeWorkers(std::string directory) {
  return std::make_shared<Workers>(std::move(directory));
}

}  // namespace shunt::runtime
