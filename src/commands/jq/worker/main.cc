// The worker that runs libjq, one job after another.

#include <malloc.h>
#include <unistd.h>

#include <climits>
#include <new>

#include "base/processes/workers.h"
#include "commands/jq/worker/compiler.h"
#include "commands/jq/worker/parent.h"
#include "commands/jq/worker/run.h"

namespace shunt::commands::jq {
namespace {

void ServeJob(Compiler& compiler) {
  Job job = BeginJob();
  // libjq reads $ENV from here.
  std::vector<char*> variables;
  for (std::string& variable : job.variables) variables.push_back(variable.data());
  variables.push_back(nullptr);
  environ = variables.data();

  const auto filter = compiler.Compile(job);
  EndJob(filter ? RunFilter(filter->get(), job) : filter.error());
  environ = nullptr;
}

}  // namespace
}  // namespace shunt::commands::jq

int main() {
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MXFAST, 0);  // Merging them later costs more than they save.
  std::set_new_handler([] { _exit(shunt::kWorkerOutOfMemory); });
  shunt::commands::jq::Compiler compiler;
  while (true) shunt::commands::jq::ServeJob(compiler);
}
