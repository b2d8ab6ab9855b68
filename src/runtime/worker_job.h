#pragma once

// The conversation with a QuickJS or Pyodide worker.
//
// A job is one frame of keys and values. The worker then sends frames that start with "stdout" or
// "stderr" (bytes to print), the name of a host call (which gets a reply), and at last "done" or
// "exit" with a status and a text. After "exit" the worker is of no more use.

#include <span>
#include <string>
#include <string_view>

#include "base/processes/workers.h"
#include "runtime/host_calls.h"

namespace shunt::runtime {

class WorkerJob {
 public:
  struct Outcome {
    int status;
    std::string text;
    bool may_be_reused;
  };

  explicit WorkerJob(std::string_view kind) { Add("kind", kind); }

  WorkerJob& Add(std::string_view key, std::string_view value);
  WorkerJob& AddEach(std::string_view key, std::span<const std::string> values);

  // With no `host`, the worker may ask for nothing.
  Outcome Perform(WorkerLease& worker, HostCalls* host) const;

 private:
  std::string frame_;
};

}  // namespace shunt::runtime
