#include "runtime/worker_job.h"

#include "base/processes/unreachable.h"
#include "base/text/text.h"

namespace shunt::runtime {

WorkerJob& WorkerJob::Add(std::string_view key, std::string_view value) {
  AppendField(frame_, key);
  AppendField(frame_, value);
  return *this;
}

WorkerJob& WorkerJob::AddEach(std::string_view key, std::span<const std::string> values) {
  for (const std::string& value : values) Add(key, value);
  return *this;
}

WorkerJob::Outcome WorkerJob::Perform(WorkerLease& worker, HostCalls* host) const {
  worker.Send(frame_);
  while (true) {
    CheckBudget();
    FieldReader fields(worker.Receive());
    const std::string_view kind = fields.Next();
    if (kind == "done" || kind == "exit") {
      return {ParseInteger<unsigned char>(fields.Next()).value_or(1), std::string(fields.Next()),
              kind == "done"};
    }
    if (host == nullptr) throw Unreachable{"the worker spoke out of turn"};
    if (kind == "stdout" || kind == "stderr") {
      host->Print(kind == "stderr", fields.Next());
    } else {
      worker.Send(host->Answer(kind, fields));
    }
  }
}

}  // namespace shunt::runtime
